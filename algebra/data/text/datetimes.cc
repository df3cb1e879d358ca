// Dates and timestamps, to text and back, in the proleptic Gregorian calendar.

#include <absl/time/civil_time.h>
#include <absl/time/clock.h>
#include <fmt/format.h>

#include <cstdlib>
#include <utility>

#include "graft/algebra/data/text.h"
#include "graft/algebra/data/text/clock.h"
#include "graft/algebra/data/text/cursor.h"

namespace graft {
namespace {

using detail::Cursor;

constexpr absl::CivilDay epoch(1970, 1, 1);

std::string format_day(absl::CivilDay day) {
  const char* sign = day.year() > 9999 ? "+" : "";
  if (day.year() < 0) sign = "-";
  return fmt::format("{}{:04}-{:02}-{:02}", sign, std::abs(day.year()), day.month(), day.day());
}

// `yyyy[-m[-d]]`. Only a complete date may have anything after it.
std::optional<absl::CivilDay> read_day(Cursor& cursor) {
  const bool negative = cursor.negative();
  const auto year = cursor.number(4, 7);
  const auto next = [&]() -> std::optional<int64_t> {
    if (cursor.at_end()) return 1;
    return cursor.skip('-') ? cursor.number(1, 2) : std::nullopt;
  };
  const auto month = next();
  const auto day = next();
  if (!year || !month || !day) return std::nullopt;
  const absl::CivilDay civil(negative ? -*year : *year, *month, *day);
  if (civil.month() != *month || civil.day() != *day) return std::nullopt;
  return civil;
}

struct WrittenTimestamp {
  std::optional<absl::CivilDay> day;  // none for a bare time of day
  int64_t second_of_day = 0;
  int64_t micros = 0;
  std::optional<absl::TimeZone> zone;
};

// `h[:m[:s[.fraction][zone]]]`, to the end of the text.
bool read_time(Cursor& cursor, WrittenTimestamp& out) {
  for (const int64_t unit : {3600, 60, 1}) {
    const bool is_hour = unit == 3600;
    if (!is_hour && cursor.at_end()) return true;
    if (!is_hour && !cursor.skip(':')) return false;
    const auto count = cursor.number(1, 2);
    if (!count || *count >= (is_hour ? 24 : 60)) return false;
    out.second_of_day += *count * unit;
  }
  if (cursor.skip('.')) out.micros = detail::fraction_micros(cursor.digits());
  if (cursor.at_end()) return true;
  out.zone = parse_time_zone(cursor.rest());
  return out.zone.has_value();
}

std::optional<WrittenTimestamp> read_timestamp(std::string_view text) {
  Cursor cursor(text);
  Cursor ahead = cursor;
  WrittenTimestamp written;
  const bool is_bare_time = cursor.skip('T') || (ahead.number(1, 2) && ahead.skip(':'));
  if (!is_bare_time) {
    written.day = read_day(cursor);
    if (!written.day) return std::nullopt;
    if (cursor.at_end()) return written;
    if (!cursor.skip(' ') && !cursor.skip('T')) return std::nullopt;
  }
  return read_time(cursor, written) ? std::optional(written) : std::nullopt;
}

std::optional<int64_t> to_micros(const WrittenTimestamp& written, absl::TimeZone zone) {
  const absl::CivilDay day = written.day ? *written.day : absl::ToCivilDay(absl::Now(), zone);
  // Where the clocks change, the offset from before the change applies.
  const absl::Time time = zone.At(absl::CivilSecond(day) + written.second_of_day).pre;
  const Int128 micros = Int128{absl::ToUnixSeconds(time)} * micros_per_second + written.micros;
  if (micros < INT64_MIN || micros > INT64_MAX) return std::nullopt;
  return static_cast<int64_t>(micros);
}

}  // namespace

std::string format_date(int32_t days) { return format_day(epoch + days); }

std::string format_timestamp(int64_t microseconds, absl::TimeZone zone) {
  const auto [civil, subsecond, offset, is_dst, abbreviation] =
      zone.At(absl::FromUnixMicros(microseconds));
  return fmt::format("{} {:02}:{:02}:{:02}{}", format_day(absl::CivilDay(civil)), civil.hour(),
                     civil.minute(), civil.second(),
                     detail::format_fraction(absl::ToInt64Microseconds(subsecond)));
}

std::optional<int32_t> parse_date(std::string_view text) {
  Cursor cursor(text);
  const auto day = read_day(cursor);
  if (!day || !(cursor.at_end() || cursor.skip(' ') || cursor.skip('T'))) return std::nullopt;
  const int64_t days = *day - epoch;
  return std::in_range<int32_t>(days) ? std::optional(static_cast<int32_t>(days)) : std::nullopt;
}

std::optional<int64_t> parse_timestamp(std::string_view text, absl::TimeZone zone) {
  const auto written = read_timestamp(text);
  return written ? to_micros(*written, written->zone.value_or(zone)) : std::nullopt;
}

std::optional<int64_t> parse_timestamp_ntz(std::string_view text) {
  const auto written = read_timestamp(text);
  return written && written->day ? to_micros(*written, absl::UTCTimeZone()) : std::nullopt;
}

}  // namespace graft
