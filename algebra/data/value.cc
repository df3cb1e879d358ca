#include "graft/algebra/data/value.h"

#include <absl/hash/hash.h>
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/algebra/data/slots.h"
#include "graft/algebra/data/text.h"
#include "graft/algebra/user_types/casts.h"

namespace graft {
namespace {

// All NaNs are one value.
uint64_t identity_bits(double value) {
  return std::bit_cast<uint64_t>(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN()
                                                   : value);
}

std::string quote(std::string_view text) {
  const auto escaped = absl::StrReplaceAll(
      text, {{"\\", "\\\\"}, {"'", "\\'"}, {"\n", "\\n"}, {"\r", "\\r"}, {"\t", "\\t"}});
  std::string quoted = "'";
  for (const char c : escaped) {
    quoted += absl::ascii_iscntrl(c) ? fmt::format("\\u{:04X}", int{c}) : std::string(1, c);
  }
  return quoted + "'";
}

std::string hex(std::string_view bytes) {
  return absl::AsciiStrToUpper(absl::BytesToHexString(bytes));
}

std::string nested_literal(const Value& value) {
  const DataType type = value.type();
  std::vector<std::string> arguments;
  for (const Value& part : value.parts()) {
    if (type.is(TypeId::map)) {
      arguments.push_back(to_string(part.parts()[0]) + ", " + to_string(part.parts()[1]));
    } else if (type.is(TypeId::structure)) {
      arguments.push_back(quote(type.fields()[arguments.size()].name) + ", " + to_string(part));
    } else {
      arguments.push_back(to_string(part));
    }
  }
  const char* function = type.is(TypeId::array) ? "ARRAY" : "NAMED_STRUCT";
  if (type.is(TypeId::map)) function = "MAP";
  return fmt::format("{}({})", function, absl::StrJoin(arguments, ", "));
}

}  // namespace

bool Value::operator==(const Value& other) const {
  if (type_ != other.type_ || data_.index() != other.data_.index()) return false;
  if (std::holds_alternative<double>(data_)) {
    return identity_bits(real()) == identity_bits(other.real());
  }
  return std::holds_alternative<Parts>(data_) ? parts() == other.parts() : data_ == other.data_;
}

size_t Value::hash() const {
  if (is_null()) return absl::HashOf(type_);
  if (std::holds_alternative<double>(data_)) return absl::HashOf(type_, identity_bits(real()));
  if (std::holds_alternative<std::string>(data_)) return absl::HashOf(type_, bytes());
  if (std::holds_alternative<Parts>(data_)) return absl::HashOf(type_, parts());
  return absl::HashOf(type_, integer(), static_cast<int64_t>(wide() >> 64));
}

std::weak_ordering compare(const Value& a, const Value& b) {
  if (a.is_null() || b.is_null()) return b.is_null() <=> a.is_null();
  if (a.type().is_floating()) return compare_slots(a.real(), b.real());
  if (a.type().storage() == Storage::string) return a.bytes() <=> b.bytes();
  if (!a.type().is_nested()) return a.wide() <=> b.wide();
  return std::lexicographical_compare_three_way(a.parts().begin(), a.parts().end(),
                                                b.parts().begin(), b.parts().end(), compare);
}

std::string to_string(const Value& value) {
  if (value.is_null()) return "NULL";
  const DataType type = value.type();
  if (has_own_text(type)) {
    return fmt::format("CAST({} AS {})", to_string(as_shown(value)), to_sql(type));
  }
  if (type.is_nested()) return nested_literal(value);
  std::string text = cast_text(value, absl::UTCTimeZone());
  switch (type.id()) {
    case TypeId::tinyint:
      return text + "Y";
    case TypeId::smallint:
      return text + "S";
    case TypeId::bigint:
      return text + "L";
    case TypeId::decimal:
      return text + "BD";
    case TypeId::float32:
    case TypeId::float64:
      if (!std::isfinite(value.real())) return fmt::format("CAST('{}' AS {})", text, to_sql(type));
      return text + (type.is(TypeId::float32) ? "F" : "D");
    case TypeId::string:
      return quote(text);
    case TypeId::binary:
      if (is_calendar_interval(type)) return fmt::format("INTERVAL '{}'", text);
      return fmt::format("X'{}'", hex(text));
    case TypeId::date:
    case TypeId::timestamp:
    case TypeId::timestamp_ntz:
      return fmt::format("{} '{}'", to_sql(type), text);
    default:
      return text;
  }
}

}  // namespace graft
