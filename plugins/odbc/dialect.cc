#include "graft/plugins/odbc/dialect.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <limits>

#include "graft/algebra/data/calendar.h"

namespace graft::odbc {
namespace {

using namespace database;

// For each type, the ODBC types that hold it, the best first.
const std::map<TypeId, std::vector<SQLSMALLINT>> holders = {
    {TypeId::boolean, {SQL_BIT, SQL_SMALLINT}},
    {TypeId::tinyint, {SQL_SMALLINT}},
    {TypeId::smallint, {SQL_SMALLINT}},
    {TypeId::integer, {SQL_INTEGER}},
    {TypeId::bigint, {SQL_BIGINT}},
    {TypeId::float32, {SQL_REAL, SQL_DOUBLE}},
    {TypeId::float64, {SQL_DOUBLE}},
    {TypeId::decimal, {SQL_DECIMAL, SQL_NUMERIC}},
    {TypeId::string, {SQL_WLONGVARCHAR, SQL_LONGVARCHAR}},
    {TypeId::binary, {SQL_LONGVARBINARY}},
    {TypeId::date, {SQL_TYPE_DATE}},
    {TypeId::timestamp, {SQL_TYPE_TIMESTAMP}},
    {TypeId::timestamp_ntz, {SQL_TYPE_TIMESTAMP}},
};

bool is_exact_number(DataType type) { return type.is_integral() || type.is(TypeId::decimal); }

}  // namespace

OdbcDialect::OdbcDialect(Link& link) : letter_case_(link.number_info(SQL_IDENTIFIER_CASE)) {
  const std::string product = link.text_info(SQL_DBMS_NAME);
  is_postgres_ = product == "PostgreSQL";
  is_sqlite_ = product == "SQLite";
  const std::string mark = link.text_info(SQL_IDENTIFIER_QUOTE_CHAR);
  if (is_sqlite_ || mark == "`") quote = '`';
  if (!is_postgres_ && !is_sqlite_ && product != "MySQL" && product != "MariaDB") limit.clear();
  if (is_postgres_) truncate = "TRUNCATE TABLE {0}";
  has_null_order = is_postgres_;
  const SQLUSMALLINT transactions = link.number_info(SQL_TXN_CAPABLE);
  has_transactions = transactions != SQL_TC_NONE;
  rolls_back_tables = transactions == SQL_TC_ALL;
  link.is_postgres = is_postgres_;
}

void OdbcDialect::learn_type_names(Link& link) {
  for (const auto& [type, candidates] : holders) {
    for (const SQLSMALLINT candidate : candidates) {
      if (type_names_[type].empty()) type_names_[type] = link.type_name(candidate);
    }
  }
  if (!is_postgres_) return;
  // Its driver offers a char for the first, a large object for the second, and one timestamp.
  type_names_[TypeId::boolean] = "boolean";
  type_names_[TypeId::binary] = "bytea";
  type_names_[TypeId::timestamp] = "timestamptz";
  type_names_[TypeId::timestamp_ntz] = "timestamp";
}

std::string OdbcDialect::fold(std::string_view name) const {
  if (letter_case_ == SQL_IC_UPPER) return absl::AsciiStrToUpper(name);
  return letter_case_ == SQL_IC_LOWER ? absl::AsciiStrToLower(name) : std::string(name);
}

bool OdbcDialect::can_bind(const Value& value) const {
  const DataType type = value.type();
  // Anything else may not survive the way into the database's character set.
  if (type.is(TypeId::string)) return std::ranges::all_of(value.bytes(), absl::ascii_isprint);
  if (!type.is(TypeId::date)) return is_exact_number(type);
  const int64_t year = civil_date(value.integer()).year;
  return year > 1752 && year <= 9999;
}

std::string OdbcDialect::spell(std::string_view function, DataType operand, DataType result) const {
  if (function == "min") return "MIN({0})";
  if (function == "max") return "MAX({0})";
  if (function == "cast" && result.is_integral()) return "{0}";
  if (function != "sum" || !is_exact_number(operand)) return {};
  // Some databases add integers up in their own type.
  return operand.is_integral() ? "SUM(CAST({0} AS DECIMAL(31,0)))" : "SUM({0})";
}

std::string OdbcDialect::column_type(DataType type) const {
  const auto found = type_names_.find(type.id());
  if (found == type_names_.end() || found->second.empty()) return {};
  if (!type.is(TypeId::decimal)) return found->second;
  if (is_sqlite_ && type.precision() > std::numeric_limits<double>::digits10) return {};
  return fmt::format("{}({},{})", found->second, type.precision(), type.scale());
}

DataType OdbcDialect::type_for(const ColumnFacts& facts) const {
  if (is_postgres_ && facts.type_name == "bool") return TypeId::boolean;
  if (is_postgres_ && facts.type_name == "timestamptz") return TypeId::timestamp;
  if (is_sqlite_ && absl::StrContains(facts.type_name, "int")) return TypeId::bigint;
  switch (facts.type) {
    case SQL_BIT:
      return TypeId::boolean;
    case SQL_TINYINT:
    case SQL_SMALLINT:
      return facts.is_unsigned ? TypeId::integer : TypeId::smallint;
    case SQL_INTEGER:
      return facts.is_unsigned ? TypeId::bigint : TypeId::integer;
    case SQL_BIGINT:
      return facts.is_unsigned ? DataType::decimal(20, 0) : TypeId::bigint;
    case SQL_REAL:
      return TypeId::float32;
    case SQL_FLOAT:
    case SQL_DOUBLE:
      return TypeId::float64;
    case SQL_DECIMAL:
    case SQL_NUMERIC: {
      const bool fits = facts.size > 0 && facts.size <= DataType::max_precision &&
                        facts.scale >= 0 && static_cast<SQLULEN>(facts.scale) <= facts.size;
      return fits ? DataType::decimal(static_cast<int>(facts.size), facts.scale)
                  : DataType::decimal(DataType::max_precision, 18);
    }
    case SQL_TYPE_DATE:
      return TypeId::date;
    case SQL_TYPE_TIMESTAMP:
      return TypeId::timestamp_ntz;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY:
      return TypeId::binary;
    default:
      return TypeId::string;
  }
}

RemoteColumn OdbcDialect::column(const ColumnFacts& facts) const {
  RemoteColumn column{{facts.name, type_for(facts)}, {}};
  const DataType type = column.field.type;
  Forms& forms = column.forms;
  // In SQLite a column may hold anything.
  if (is_sqlite_) {
    // Its driver would round a real to 15 digits.
    if (type.is_floating()) forms.read = "iif(typeof({0}) = 'real', quote({0}), {0})";
    return column;
  }
  if (is_exact_number(type) || type.is(TypeId::date)) forms = Forms::comparable();
  if (absl::StrContains(facts.type_name, "varchar") ||
      (is_postgres_ && facts.type_name == "text")) {
    forms.loose_equality = "{0}";
  }
  // Its driver drops the zone, and turns infinity into the year 9999.
  if (is_postgres_ && type.is_datetime()) forms.read = forms.text = "CAST({0} AS text)";
  return column;
}

}  // namespace graft::odbc
