#include "graft/algebra/data/moments.h"

#include <absl/time/civil_time.h>

#include "graft/algebra/data/text.h"
#include "graft/algebra/data/text/cursor.h"

namespace graft {

Value moment_as(DataType type, absl::Time moment, absl::TimeZone zone) {
  if (type.is(TypeId::bigint)) return absl::ToUnixSeconds(moment);
  if (type.is(TypeId::date)) {
    return Value::of_integer(type, absl::ToCivilDay(moment, zone) - absl::CivilDay(1970));
  }
  if (type.is(TypeId::timestamp_ntz)) moment += absl::Seconds(zone.At(moment).offset);
  return Value::of_integer(type, absl::ToUnixMicros(moment));
}

std::optional<Value> named_moment(std::string_view text, DataType type, absl::Time now,
                                  absl::TimeZone zone) {
  detail::Cursor cursor(text);
  const auto is = [&](std::string_view word) {
    detail::Cursor after = cursor;
    return after.skip_word(word) &&
           (after.at_end() || (word != "now" && parse_time_zone(after.rest())));
  };
  if (is("epoch")) return Value::of_integer(type, 0);
  if (is("now")) return moment_as(type, now, zone);
  for (int days = -1; const std::string_view word : {"yesterday", "today", "tomorrow"}) {
    if (is(word))
      return moment_as(type, absl::FromCivil(absl::ToCivilDay(now, zone) + days, zone), zone);
    ++days;
  }
  return std::nullopt;
}

}  // namespace graft
