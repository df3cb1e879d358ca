// Values of any type, to text and back.

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <algorithm>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/algebra/data/text.h"
#include "graft/algebra/data/text/clock.h"
#include "graft/algebra/user_types/casts.h"

namespace graft {
namespace {

std::string cast_nested(const Value& value, absl::TimeZone zone) {
  const auto text_of = [&](const Value& part) {
    return part.is_null() ? "null" : cast_text(part, zone);
  };
  const bool is_map = value.type().is(TypeId::map);
  const auto list = absl::StrJoin(value.parts(), ", ", [&](std::string* out, const Value& part) {
    *out += is_map ? text_of(part.parts()[0]) + " -> " + text_of(part.parts()[1]) : text_of(part);
  });
  return value.type().is(TypeId::array) ? "[" + list + "]" : "{" + list + "}";
}

std::string display_nested(const Value& value, absl::TimeZone zone) {
  const auto text_of = [&](const Value& given) -> std::string {
    if (given.is_null()) return "null";
    const Value part = as_shown(given);
    return part.type().is(TypeId::string) ? '"' + part.bytes() + '"' : display_text(part, zone);
  };
  const DataType type = value.type();
  std::vector<std::string> items;
  for (const Value& part : value.parts()) {
    if (type.is(TypeId::map)) {
      items.push_back(text_of(part.parts()[0]) + ":" + text_of(part.parts()[1]));
    } else if (type.is(TypeId::structure)) {
      items.push_back(fmt::format("\"{}\":{}", type.fields()[items.size()].name, text_of(part)));
    } else {
      items.push_back(text_of(part));
    }
  }
  if (type.is(TypeId::map)) std::ranges::sort(items);
  const std::string list = absl::StrJoin(items, ",");
  return type.is(TypeId::array) ? "[" + list + "]" : "{" + list + "}";
}

std::optional<int64_t> parse_integral(std::string_view text, DataType type) {
  const auto value = parse_integer(text);
  const int64_t max = INT64_MAX >> (64 - 8 * slot_size(type.storage()));
  return value && *value <= max && *value >= -max - 1 ? value : std::nullopt;
}

}  // namespace

std::string cast_text(const Value& value, absl::TimeZone zone) {
  const DataType type = value.type();
  if (has_own_text(type)) return cast_text(as_shown(value), zone);
  switch (type.id()) {
    case TypeId::boolean:
      return value.boolean() ? "true" : "false";
    case TypeId::float32:
      return format_real(static_cast<float>(value.real()));
    case TypeId::float64:
      return format_real(value.real());
    case TypeId::decimal:
      return format_decimal(value.wide(), type.scale());
    case TypeId::string:
    case TypeId::binary:
      if (!is_calendar_interval(type)) return value.bytes();
      return to_string(CalendarInterval::from_bytes(value.bytes()));
    case TypeId::date:
      return format_date(static_cast<int32_t>(value.integer()));
    case TypeId::timestamp:
      return format_timestamp(value.integer(), zone);
    case TypeId::timestamp_ntz:
      return format_timestamp(value.integer(), absl::UTCTimeZone());
    case TypeId::year_month_interval:
    case TypeId::day_time_interval:
      return detail::interval_literal(value.integer(), type);
    default:
      return type.is_nested() ? cast_nested(value, zone) : std::to_string(value.integer());
  }
}

std::string display_text(const Value& value, absl::TimeZone zone) {
  if (value.is_null()) return "NULL";
  if (has_own_text(value.type())) return display_text(as_shown(value), zone);
  if (value.type().is_nested()) return display_nested(value, zone);
  if (value.type().is_interval()) return detail::interval_in_full(value.integer(), value.type());
  return cast_text(value, zone);
}

std::optional<Value> parse_value(std::string_view text, DataType type, absl::TimeZone zone) {
  const auto integer = [&](auto parsed) {
    return parsed ? std::optional(Value::of_integer(type, *parsed)) : std::nullopt;
  };
  const auto real = [&](auto parsed) {
    return parsed ? std::optional(Value::of_real(type, *parsed)) : std::nullopt;
  };
  if (type.is_integral()) return integer(parse_integral(text, type));
  if (type.is_interval()) return integer(parse_interval(text, type));
  if (is_calendar_interval(type)) {
    const auto interval = parse_calendar_interval(text);
    if (!interval) return std::nullopt;
    return Value::of_bytes(type, std::string(interval->bytes()));
  }
  switch (type.id()) {
    case TypeId::boolean:
      return integer(parse_boolean(text));
    case TypeId::float32:
      return real(parse_float(text));
    case TypeId::float64:
      return real(parse_double(text));
    case TypeId::decimal:
      return integer(parse_decimal(text, type.precision(), type.scale()));
    case TypeId::string:
    case TypeId::binary:
      return Value::of_bytes(type, std::string(text));
    case TypeId::date:
      return integer(parse_date(text));
    case TypeId::timestamp:
      return integer(parse_timestamp(text, zone));
    case TypeId::timestamp_ntz:
      return integer(parse_timestamp_ntz(text));
    default:
      return std::nullopt;
  }
}

}  // namespace graft
