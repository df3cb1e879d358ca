#include "graft/plugins/sqlite/values.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "graft/algebra/data/exact_text.h"
#include "graft/algebra/data/text.h"

namespace graft::sqlite {
namespace {

// As many as a double always keeps.
constexpr int real_digits = 15;

bool mentions(std::string_view declaration, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return absl::StrContainsIgnoreCase(declaration, word); });
}

DataType declared_decimal(std::string_view declaration) {
  const size_t open = declaration.find('(');
  if (open == std::string_view::npos || !names_a_decimal(declaration)) return {};
  int precision = 0;
  int scale = 0;
  std::sscanf(std::string(declaration.substr(open)).c_str(), "( %2d , %2d", &precision, &scale);
  const bool is_valid =
      precision > 0 && precision <= DataType::max_precision && scale >= 0 && scale <= precision;
  return is_valid ? DataType::decimal(precision, scale) : DataType();
}

// Only for text and blobs: it would convert a number.
std::string_view bytes_of(sqlite3_value* value) {
  const void* bytes = sqlite3_value_type(value) == SQLITE_TEXT ? sqlite3_value_text(value)
                                                               : sqlite3_value_blob(value);
  return {static_cast<const char*>(bytes), static_cast<size_t>(sqlite3_value_bytes(value))};
}

std::string text_of(sqlite3_value* value) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
      return std::to_string(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
      return format_real(sqlite3_value_double(value));
    default:
      return std::string(bytes_of(value));
  }
}

[[noreturn]] void throw_unreadable(sqlite3_value* value, const Field& field) {
  const int stored = sqlite3_value_type(value);
  throw database::unreadable_value(field, stored == SQLITE_BLOB ? "a blob"
                                          : stored == SQLITE_TEXT
                                              ? fmt::format("the text '{:.40}'", text_of(value))
                                              : "the number " + text_of(value));
}

// For the types that SQLite has a form of its own for.
bool is_stored_as(sqlite3_value* value, int stored, TypeId type) {
  constexpr int64_t exact_in_double = int64_t{1} << 53;
  const auto within = [&](int64_t low, int64_t high) {
    return stored == SQLITE_INTEGER && sqlite3_value_int64(value) >= low &&
           sqlite3_value_int64(value) <= high;
  };
  switch (type) {
    case TypeId::boolean:
      return within(0, 1);
    case TypeId::bigint:
      return stored == SQLITE_INTEGER;
    case TypeId::float64:
      return stored == SQLITE_FLOAT || within(-exact_in_double, exact_in_double);
    case TypeId::string:
      return stored == SQLITE_TEXT;
    case TypeId::binary:
      return stored == SQLITE_BLOB || stored == SQLITE_TEXT;
    default:
      return false;
  }
}

std::optional<Value> converted(sqlite3_value* value, int stored, DataType type) {
  if (stored == SQLITE_BLOB) return std::nullopt;
  if (stored == SQLITE_FLOAT && type.is(TypeId::decimal) && type.precision() <= real_digits) {
    const double real = sqlite3_value_double(value);
    const double unit = std::pow(10.0, type.scale());
    const double unscaled = std::round(real * unit);
    if (unscaled / unit == real && std::abs(unscaled) < std::pow(10.0, type.precision())) {
      return Value::of_integer(type, static_cast<int64_t>(unscaled));
    }
    // SQLite adds 0.1 and 0.2 in binary: the noise beyond 15 digits is no part of the number.
    return parse_exactly(fmt::format("{:.{}g}", real, real_digits), type);
  }
  // A number may count days or seconds, so it is no date. Narrow numbers are those that Graft
  // bound.
  const bool is_written_out = stored == SQLITE_TEXT ? type.is_datetime() || type.is(TypeId::decimal)
                                                    : type.is_numeric() && type != TypeId::bigint &&
                                                          type != TypeId::float64;
  return is_written_out ? parse_exactly(text_of(value), type) : std::nullopt;
}

}  // namespace

bool names_a_decimal(std::string_view declaration) {
  return mentions(declaration, {"DEC", "NUMERIC", "MONEY"});
}

// After the names that carry more, these are SQLite's rules for a column's affinity.
DataType declared_type(std::string_view declaration) {
  if (mentions(declaration, {"BOOL"})) return TypeId::boolean;
  if (mentions(declaration, {"TIMESTAMPTZ", "WITH TIME ZONE"})) return TypeId::timestamp;
  if (mentions(declaration, {"TIMESTAMP", "DATETIME"})) return TypeId::timestamp_ntz;
  if (absl::EqualsIgnoreCase(declaration, "DATE")) return TypeId::date;
  if (const DataType decimal = declared_decimal(declaration)) return decimal;
  if (mentions(declaration, {"INT"})) return TypeId::bigint;
  if (mentions(declaration, {"CHAR", "CLOB", "TEXT"})) return TypeId::string;
  if (mentions(declaration, {"BLOB"})) return TypeId::binary;
  if (mentions(declaration, {"REAL", "FLOA", "DOUB"})) return TypeId::float64;
  return {};
}

std::string declaration_of(DataType type) {
  if (type.is_integral()) return "INTEGER";
  if (type.is_floating()) return "REAL";
  switch (type.id()) {
    case TypeId::decimal:
      return fmt::format("DECIMAL{}({},{})", type.precision() > real_digits ? "_TEXT" : "",
                         type.precision(), type.scale());
    case TypeId::boolean:
      return "BOOLEAN";
    case TypeId::string:
      return "TEXT";
    case TypeId::binary:
      return "BLOB";
    case TypeId::date:
      return "DATE";
    case TypeId::timestamp:
      return "TIMESTAMPTZ";
    case TypeId::timestamp_ntz:
      return "TIMESTAMP";
    default:
      return {};
  }
}

bool makes_numbers(std::string_view declaration) {
  return mentions(declaration, {"INT"}) ||
         !(declaration.empty() || mentions(declaration, {"CHAR", "CLOB", "TEXT", "BLOB"}));
}

size_t append_value(sqlite3_value* value, const Field& field, ColumnBuilder& column) {
  const auto add = [&](auto slot) { column.append_slot(&slot); };
  const int stored = sqlite3_value_type(value);
  const TypeId type = field.type.id();
  if (stored == SQLITE_NULL) {
    column.append_null();
  } else if (!is_stored_as(value, stored, type)) {
    const auto exact = converted(value, stored, field.type);
    if (!exact) throw_unreadable(value, field);
    column.append(*exact);
  } else if (type == TypeId::boolean) {
    add(static_cast<int8_t>(sqlite3_value_int(value)));
  } else if (type == TypeId::bigint) {
    add(sqlite3_value_int64(value));
  } else if (type == TypeId::float64) {
    add(sqlite3_value_double(value));
  } else {
    const std::string_view bytes = bytes_of(value);
    column.append_string(bytes);
    return bytes.size();
  }
  return sizeof(int64_t);
}

void check_value(sqlite3_value* value, const Field& field) {
  const int stored = sqlite3_value_type(value);
  if (stored != SQLITE_NULL && !is_stored_as(value, stored, field.type.id())) {
    throw_unreadable(value, field);
  }
}

int bind(sqlite3_stmt* statement, int position, const Value& value) {
  const auto bind_text = [&](const std::string& text) {
    return sqlite3_bind_text64(statement, position, text.data(), text.size(), SQLITE_TRANSIENT,
                               SQLITE_UTF8);
  };
  const DataType type = value.type();
  if (value.is_null()) return sqlite3_bind_null(statement, position);
  if (type.is_floating()) return sqlite3_bind_double(statement, position, value.real());
  if (type.is_integral() || type.is(TypeId::boolean)) {
    return sqlite3_bind_int64(statement, position, value.integer());
  }
  if (type.is(TypeId::string)) return bind_text(value.bytes());
  if (type.is(TypeId::binary)) {
    return sqlite3_bind_blob64(statement, position, value.bytes().data(), value.bytes().size(),
                               SQLITE_TRANSIENT);
  }
  return bind_text(cast_text(value, absl::UTCTimeZone()) +
                   (type.is(TypeId::timestamp) ? "+00:00" : ""));
}

void check_storable(const Value& value, const Field& column, bool makes_numbers) {
  if (value.is_null()) return;
  const DataType type = value.type();
  bool is_kept = !type.is_floating() || !std::isnan(value.real());
  if (type.is(TypeId::decimal) && type.precision() > real_digits && makes_numbers) {
    const double nearest = *parse_double(format_decimal(value.wide(), type.scale()));
    is_kept = parse_exactly(format_real(nearest), type) == value;
  }
  if (is_kept) return;
  throw Error("FAILED_JDBC.UNWRITABLE_VALUE",
              fmt::format("SQLite cannot keep {} in the column `{}`.",
                          cast_text(value, absl::UTCTimeZone()), column.name));
}

}  // namespace graft::sqlite
