#include "graft/plugins/json/scalars.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/algebra/data/text.h"

namespace graft::json {
namespace {

using enum TypeId;

std::optional<Value> stored(DataType type, std::optional<int64_t> value) {
  return value ? std::optional(Value::of_integer(type, *value)) : std::nullopt;
}

std::optional<Value> plainly(std::string_view text, DataType type) {
  return parse_value(text, type, absl::UTCTimeZone());
}

std::optional<Value> from_number(const Item& item, DataType type, const ConversionRules& rules) {
  if (type.is_floating() || type.is(decimal)) return plainly(item.text, type);
  if (item.kind != Kind::integer) return std::nullopt;
  const auto number = parse_integer(item.text);
  int64_t micros = 0;
  if (type.is(timestamp) && number && !__builtin_mul_overflow(*number, 1'000'000, &micros)) {
    return stored(type, micros);
  }
  // As in Spark, a TINYINT may also be written without its sign.
  if (type.is(tinyint) && !rules.is_exact && number > INT8_MAX && number <= UINT8_MAX) {
    return stored(type, *number - 256);
  }
  return type.is_integral() ? plainly(item.text, type) : std::nullopt;
}

}  // namespace

std::optional<Value> scalar_value(const Item& item, DataType type, const ConversionRules& rules) {
  if (item.kind == Kind::integer || item.kind == Kind::real) return from_number(item, type, rules);
  if (item.kind != Kind::string) return std::nullopt;
  if (type.is_datetime() || type.is_interval()) {
    return stored(type, rules.temporal.parse(item.text, type));
  }
  if (type.is(decimal)) return plainly(absl::StrReplaceAll(item.text, {{",", ""}}), type);
  if (type.is_floating() && rules.leniency.non_numbers && is_non_number(item.text)) {
    return plainly(item.text, type);
  }
  if (is_calendar_interval(type)) return plainly(item.text, type);
  std::string bytes;
  if (!type.is(binary) || !absl::Base64Unescape(item.text, &bytes)) return std::nullopt;
  return Value::of_bytes(type, std::move(bytes));
}

std::optional<Value> key_value(std::string_view name, DataType type) {
  if (type.is_nested()) return std::nullopt;
  if (!type.is_datetime() && !type.is_interval()) return plainly(name, type);
  const auto number = plainly(name, type.storage() == Storage::i32 ? integer : bigint);
  return number ? stored(type, number->integer()) : plainly(name, type);
}

}  // namespace graft::json
