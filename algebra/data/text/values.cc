// Values of any type, to text and back.

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <algorithm>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/algebra/data/slot_text.h"
#include "graft/algebra/data/text.h"
#include "graft/algebra/data/text/clock.h"
#include "graft/algebra/data/text/digits.h"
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
    case TypeId::string:
    case TypeId::binary:
      if (!is_calendar_interval(type)) return value.bytes();
      return to_string(CalendarInterval::from_bytes(value.bytes()));
    case TypeId::year_month_interval:
    case TypeId::day_time_interval:
      return detail::interval_literal(value.integer(), type);
    default:
      if (type.is_nested()) return cast_nested(value, zone);
      TextRoom room;
      return {room.data(), write_stored(room.data(), value.wide(), type, zone)};
  }
}

std::string display_text(const Value& value, absl::TimeZone zone) {
  if (value.is_null()) return "NULL";
  if (has_own_text(value.type())) return display_text(as_shown(value), zone);
  if (value.type().is_nested()) return display_nested(value, zone);
  if (value.type().is_interval()) return detail::interval_in_full(value.integer(), value.type());
  return cast_text(value, zone);
}

bool can_write_stored(DataType type) {
  return (type.is_integral() || type.is(TypeId::decimal) || type.is_datetime()) &&
         type.user_name().empty();
}

char* write_stored(char* out, Int128 stored, DataType type, absl::TimeZone zone) {
  const auto narrow = static_cast<int64_t>(stored);
  switch (type.id()) {
    case TypeId::decimal:
      return write_decimal(out, stored, type.scale());
    case TypeId::date:
      return write_date(out, narrow);
    case TypeId::timestamp:
      return write_timestamp(out, narrow, zone);
    case TypeId::timestamp_ntz:
      return write_timestamp_ntz(out, narrow);
    default:
      return detail::write_signed(out, narrow);
  }
}

std::optional<Int128> parse_stored(std::string_view text, DataType type, absl::TimeZone zone) {
  if (type.is_integral()) return parse_integral(text, type);
  if (type.is_interval()) return parse_interval(text, type);
  switch (type.id()) {
    case TypeId::boolean:
      return parse_boolean(text);
    case TypeId::decimal:
      return parse_decimal(text, type.precision(), type.scale());
    case TypeId::date:
      return parse_date(text);
    case TypeId::timestamp:
      return parse_timestamp(text, zone);
    case TypeId::timestamp_ntz:
      return parse_timestamp_ntz(text);
    default:
      return std::nullopt;
  }
}

std::optional<Value> parse_value(std::string_view text, DataType type, absl::TimeZone zone) {
  const auto real = [&](auto parsed) {
    return parsed ? std::optional(Value::of_real(type, *parsed)) : std::nullopt;
  };
  if (type.is(TypeId::float32)) return real(parse_float(text));
  if (type.is(TypeId::float64)) return real(parse_double(text));
  if (is_calendar_interval(type)) {
    const auto interval = parse_calendar_interval(text);
    if (!interval) return std::nullopt;
    return Value::of_bytes(type, std::string(interval->bytes()));
  }
  if (type.is(TypeId::string) || type.is(TypeId::binary)) {
    return Value::of_bytes(type, std::string(text));
  }
  const auto stored = parse_stored(text, type, zone);
  return stored ? std::optional(Value::of_integer(type, *stored)) : std::nullopt;
}

}  // namespace graft
