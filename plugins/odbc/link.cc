#include "graft/plugins/odbc/link.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "graft/algebra/data/text.h"

namespace graft::odbc {
namespace {

constexpr size_t max_fetched_bytes = 8 << 20;
constexpr size_t max_short_text = 4000;

SQLCHAR* chars(const char* text) { return reinterpret_cast<SQLCHAR*>(const_cast<char*>(text)); }
SQLPOINTER as_attribute(SQLULEN number) { return reinterpret_cast<SQLPOINTER>(number); }

std::string attribute(std::string_view key, const std::string& value) {
  if (value.find_first_of(";{}= ") == std::string::npos) return fmt::format(";{}={}", key, value);
  return fmt::format(";{}={{{}}}", key, absl::StrReplaceAll(value, {{"}", "}}"}}));
}

// The values of the keys that may hold a password, with and without their braces.
std::vector<std::string> secrets_in(std::string_view rest) {
  std::vector<std::string> found;
  for (size_t equals = 0; (equals = rest.find('=')) != std::string_view::npos;) {
    const std::string key = absl::AsciiStrToLower(rest.substr(0, equals));
    rest = absl::StripLeadingAsciiWhitespace(rest.substr(equals + 1));
    const bool braced = absl::ConsumePrefix(&rest, "{");
    size_t end = rest.find(braced ? '}' : ';');
    while (braced && end < rest.size() && rest.substr(end, 2) == "}}")
      end = rest.find('}', end + 2);
    const std::string_view value = rest.substr(0, end);
    rest.remove_prefix(value.size());
    const auto is_in_key = [&](const char* word) { return absl::StrContains(key, word); };
    if (!value.empty() &&
        std::ranges::any_of(std::array{"pwd", "password", "secret", "token"}, is_in_key)) {
      found.emplace_back(value);
      found.push_back(absl::StrReplaceAll(value, {{"}}", "}"}}));
    }
  }
  return found;
}

// A value where the driver can read it, until the statement has run.
struct Argument {
  SQLSMALLINT c_type = SQL_C_CHAR;
  SQLSMALLINT sql_type = SQL_VARCHAR;
  SQLULEN size = 0;
  SQLSMALLINT scale = 0;
  std::string bytes{};
  SQLLEN length = SQL_NULL_DATA;
};

Argument shape_of(DataType type, bool is_postgres) {
  if (type.is_integral()) return {SQL_C_SBIGINT, SQL_BIGINT};
  if (type.is_floating()) return {SQL_C_DOUBLE, SQL_DOUBLE};
  if (type.is(TypeId::boolean)) return {SQL_C_BIT, SQL_BIT};
  if (type.is(TypeId::binary)) return {SQL_C_BINARY, SQL_VARBINARY};
  if (type.is(TypeId::decimal)) {
    return {SQL_C_CHAR, SQL_DECIMAL, static_cast<SQLULEN>(type.precision()),
            static_cast<SQLSMALLINT>(type.scale())};
  }
  if (!type.is_datetime() || is_postgres) return {};
  if (type.is(TypeId::date)) return {SQL_C_CHAR, SQL_TYPE_DATE, 10};
  return {SQL_C_CHAR, SQL_TYPE_TIMESTAMP, 26, 6};
}

Argument argument_for(const Value& value, absl::TimeZone zone, bool is_postgres) {
  Argument argument = shape_of(value.type(), is_postgres);
  if (value.is_null()) {
    argument.size = std::max<SQLULEN>(argument.size, 1);
    return argument;
  }
  const auto store = [&](auto number) {
    argument.bytes.assign(reinterpret_cast<const char*>(&number), sizeof number);
  };
  if (argument.c_type == SQL_C_SBIGINT) {
    store(value.integer());
  } else if (argument.c_type == SQL_C_DOUBLE) {
    if (std::isnan(value.real()) && !is_postgres) {
      throw Error("FAILED_JDBC.UNWRITABLE_VALUE", "Standard SQL has no NaN to write.");
    }
    store(value.real());
  } else if (argument.c_type == SQL_C_BIT) {
    store(value.boolean());
  } else {
    argument.bytes = cast_text(value, zone);
  }
  if (value.type().is(TypeId::timestamp) && is_postgres) {
    argument.bytes += absl::FormatTime("%E*z", absl::FromUnixMicros(value.integer()), zone);
  }
  if (argument.c_type == SQL_C_CHAR && absl::StrContains(argument.bytes, '\0')) {
    throw Error("FAILED_JDBC.UNWRITABLE_VALUE", "ODBC cannot send a string that holds a NUL.");
  }
  argument.length = std::ssize(argument.bytes);
  if (argument.size == 0) argument.size = std::max<size_t>(argument.bytes.size(), 1);
  if (argument.size > max_short_text) {
    argument.sql_type = argument.c_type == SQL_C_BINARY ? SQL_LONGVARBINARY : SQL_LONGVARCHAR;
  }
  return argument;
}

}  // namespace

Login::Login(const database::Endpoint& endpoint) : timeout(endpoint.connect_timeout) {
  const std::string_view address = absl::StripSuffix(endpoint.address, ";");
  const bool starts_with_name = address.find('=') >= address.find(';');
  connection_string = fmt::format("{}{}", starts_with_name ? "DSN=" : "", address);
  for (const auto& [option, key] : {std::pair{"user", "UID"}, {"password", "PWD"}}) {
    if (const auto value = endpoint.properties.text(option)) {
      connection_string += attribute(key, *value);
    }
  }
  secrets = secrets_in(connection_string);
}

Link::~Link() {
  if (statement_) {
    SQLFreeHandle(SQL_HANDLE_STMT, statement_);
    SQLEndTran(SQL_HANDLE_DBC, connection_, SQL_ROLLBACK);
    SQLDisconnect(connection_);
  }
  if (connection_) SQLFreeHandle(SQL_HANDLE_DBC, connection_);
  if (environment_) SQLFreeHandle(SQL_HANDLE_ENV, environment_);
}

void Link::connect() {
  require(SQLAllocHandle(SQL_HANDLE_ENV, nullptr, &environment_), SQL_HANDLE_DBC);
  SQLSetEnvAttr(environment_, SQL_ATTR_ODBC_VERSION, as_attribute(SQL_OV_ODBC3), 0);
  require(SQLAllocHandle(SQL_HANDLE_DBC, environment_, &connection_), SQL_HANDLE_DBC);
  SQLSetConnectAttr(connection_, SQL_ATTR_LOGIN_TIMEOUT,
                    as_attribute(absl::ToInt64Seconds(login_.timeout) + 1), 0);
  require(SQLDriverConnect(connection_, nullptr, chars(login_.connection_string.c_str()), SQL_NTS,
                           nullptr, 0, nullptr, SQL_DRIVER_NOPROMPT),
          SQL_HANDLE_DBC);
  SQLHSTMT statement = nullptr;
  require(SQLAllocHandle(SQL_HANDLE_STMT, connection_, &statement), SQL_HANDLE_DBC);
  statement_ = statement;
}

std::string Link::text_info(SQLUSMALLINT what) const {
  char text[256] = {};
  require(SQLGetInfo(connection_, what, text, sizeof text, nullptr), SQL_HANDLE_DBC);
  return text;
}

SQLUSMALLINT Link::number_info(SQLUSMALLINT what) const {
  SQLUSMALLINT number = 0;
  require(SQLGetInfo(connection_, what, &number, sizeof number, nullptr), SQL_HANDLE_DBC);
  return number;
}

std::string Link::type_name(SQLSMALLINT type) {
  run({}, [&] { return SQLGetTypeInfo(statement_, type); });
  return fetch({{"name", TypeId::string}}, 1).bytes;
}

void Link::execute(const database::Query& query) {
  run(query.parameters,
      [&] { return SQLExecDirect(statement_, chars(query.text.c_str()), SQL_NTS); });
}

void Link::prepare(const std::string& sql) {
  run({}, [&] { return SQLPrepare(statement_, chars(sql.c_str()), SQL_NTS); });
}

void Link::execute_rows(std::span<const Value> values, size_t width) {
  for (; !values.empty(); values = values.subspan(width)) {
    run(values.first(width), [&] { return SQLExecute(statement_); });
  }
}

void Link::run(std::span<const Value> parameters, absl::FunctionRef<SQLRETURN()> call) {
  SQLFreeStmt(statement_, SQL_CLOSE);
  SQLFreeStmt(statement_, SQL_RESET_PARAMS);
  std::vector<Argument> arguments;
  arguments.reserve(parameters.size());
  for (const Value& value : parameters) {
    auto& [c_type, sql_type, size, scale, bytes, length] =
        arguments.emplace_back(argument_for(value, zone, is_postgres));
    require(SQLBindParameter(statement_, arguments.size(), SQL_PARAM_INPUT, c_type, sql_type, size,
                             scale, bytes.data(), std::ssize(bytes), &length));
  }
  require(call());
}

std::vector<ColumnFacts> Link::columns() {
  SQLSMALLINT count = 0;
  require(SQLNumResultCols(statement_, &count));
  std::vector<ColumnFacts> found(count);
  for (SQLUSMALLINT i = 1; ColumnFacts& column : found) {
    char text[1024] = {};
    SQLSMALLINT ignored = 0;
    require(SQLDescribeCol(statement_, i, chars(text), sizeof text, &ignored, &column.type,
                           &column.size, &column.scale, &ignored));
    column.name = text;
    require(
        SQLColAttribute(statement_, i, SQL_DESC_TYPE_NAME, text, sizeof text, &ignored, nullptr));
    column.type_name = absl::AsciiStrToLower(text);
    SQLLEN is_unsigned = 0;
    require(SQLColAttribute(statement_, i++, SQL_DESC_UNSIGNED, nullptr, 0, nullptr, &is_unsigned));
    column.is_unsigned = is_unsigned == SQL_TRUE;
  }
  return found;
}

Cells Link::fetch(const Schema& schema, size_t max_rows) {
  Cells cells;
  for (; cells.rows < max_rows && cells.bytes.size() < max_fetched_bytes; ++cells.rows) {
    cells.is_last = require(SQLFetch(statement_)) == SQL_NO_DATA;
    if (cells.is_last) break;
    for (SQLUSMALLINT i = 1; const Field& field : schema) {
      append_cell(i++, field.type.is(TypeId::binary), cells);
    }
  }
  return cells;
}

// A long value comes in pieces, and a driver need not know how many.
void Link::append_cell(SQLUSMALLINT column, bool is_binary, Cells& cells) {
  const size_t start = cells.bytes.size();
  char piece[16 << 10];
  const SQLLEN room = sizeof piece - (is_binary ? 0 : 1);
  SQLLEN left = 0;
  do {
    const SQLSMALLINT type = is_binary ? SQL_C_BINARY : SQL_C_CHAR;
    if (require(SQLGetData(statement_, column, type, piece, sizeof piece, &left)) == SQL_NO_DATA) {
      break;
    }
    if (left == SQL_NULL_DATA) return cells.sizes.push_back(SQL_NULL_DATA);
    cells.bytes.append(piece, left == SQL_NO_TOTAL ? room : std::min(left, room));
  } while (left == SQL_NO_TOTAL || left > room);
  cells.sizes.push_back(static_cast<SQLLEN>(cells.bytes.size() - start));
}

void Link::begin() {
  SQLFreeStmt(statement_, SQL_CLOSE);
  require(SQLSetConnectAttr(connection_, SQL_ATTR_AUTOCOMMIT, as_attribute(SQL_AUTOCOMMIT_OFF), 0),
          SQL_HANDLE_DBC);
}

void Link::commit() {
  require(SQLEndTran(SQL_HANDLE_DBC, connection_, SQL_COMMIT), SQL_HANDLE_DBC);
}

void Link::cancel() {
  if (statement_) SQLCancel(statement_);
}

SQLRETURN Link::require(SQLRETURN status, SQLSMALLINT kind) const {
  if (SQL_SUCCEEDED(status) || status == SQL_NO_DATA) return status;
  char state[6] = {};
  char text[4096] = "The call failed";
  SQLINTEGER code = 0;
  SQLSMALLINT length = 0;
  SQLGetDiagRec(kind, kind == SQL_HANDLE_DBC ? connection_ : statement_.load(), 1, chars(state),
                &code, chars(text), sizeof text, &length);
  // Some drivers repeat the connection string.
  std::vector<std::pair<std::string_view, std::string_view>> hidden{{"\n", " "}};
  for (const std::string& secret : login_.secrets) hidden.emplace_back(secret, "***");
  std::string message = absl::StrReplaceAll(text, hidden);
  absl::RemoveExtraAsciiWhitespace(&message);
  const bool is_lost =
      !statement_ || absl::StartsWith(state, "08") || absl::StartsWith(state, "57P");
  throw Error(is_lost                              ? "FAILED_JDBC.CONNECTION"
              : std::string_view(state) == "22003" ? "ARITHMETIC_OVERFLOW"
                                                   : "FAILED_JDBC.UNCLASSIFIED",
              fmt::format("ODBC says: {} (SQLSTATE {}).", message, state));
}

}  // namespace graft::odbc
