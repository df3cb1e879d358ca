// Dates and timestamps, to text and back, in the proleptic Gregorian calendar.

#include <absl/time/civil_time.h>
#include <absl/time/clock.h>

#include <cstdlib>
#include <utility>

#include "graft/algebra/data/slot_text.h"
#include "graft/algebra/data/text.h"
#include "graft/algebra/data/text/clock.h"
#include "graft/algebra/data/text/cursor.h"
#include "graft/algebra/data/text/digits.h"
#include "graft/algebra/data/zone_offsets.h"

namespace graft {
namespace {

using detail::Cursor;
using detail::write_two_digits;

constexpr int64_t seconds_per_day = micros_per_day / micros_per_second;

char* write_local_time(char* out, int64_t microseconds, int32_t offset) {
  const int64_t seconds = floor_divide(microseconds, micros_per_second) + offset;
  const auto time = static_cast<uint32_t>(floor_modulo(seconds, seconds_per_day));
  out = write_date(out, floor_divide(seconds, seconds_per_day));
  *out = ' ';
  *write_two_digits(out + 1, time / 3600) = ':';
  *write_two_digits(out + 4, time / 60 % 60) = ':';
  out = write_two_digits(out + 7, time % 60);
  const int64_t fraction = floor_modulo(microseconds, micros_per_second);
  if (fraction == 0) return out;
  *out = '.';
  out = detail::write_digits(out + 1, fraction, 6);
  while (out[-1] == '0') --out;
  return out;
}

// `yyyy[-m[-d]]`. Only a complete date may have anything after it.
std::optional<int64_t> read_day(Cursor& cursor) {
  const bool negative = cursor.negative();
  const auto year = cursor.number(4, 7);
  const auto next = [&]() -> std::optional<int64_t> {
    if (cursor.at_end()) return 1;
    return cursor.skip('-') ? cursor.number(1, 2) : std::nullopt;
  };
  const auto month = next();
  const auto day = next();
  if (!year || !month || !day) return std::nullopt;
  const CivilDate date{negative ? -*year : *year, static_cast<int32_t>(*month),
                       static_cast<int32_t>(*day)};
  return is_valid(date) ? std::optional(days_since_epoch(date)) : std::nullopt;
}

struct WrittenTimestamp {
  std::optional<int64_t> day;  // none for a bare time of day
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
  const int64_t day =
      written.day ? *written.day : absl::ToCivilDay(absl::Now(), zone) - absl::CivilDay(1970);
  const int64_t local = day * seconds_per_day + written.second_of_day;
  const Int128 micros =
      Int128{local - offset_of_local(zone, local)} * micros_per_second + written.micros;
  if (micros < INT64_MIN || micros > INT64_MAX) return std::nullopt;
  return static_cast<int64_t>(micros);
}

}  // namespace

char* write_date(char* out, int64_t days) {
  const CivilDate date = civil_date(days);
  if (date.year > 9999) *out++ = '+';
  out = detail::write_signed(out, date.year, 4);
  *out = '-';
  *write_two_digits(out + 1, date.month) = '-';
  return write_two_digits(out + 4, date.day);
}

char* write_timestamp(char* out, int64_t microseconds, absl::TimeZone zone) {
  return write_local_time(out, microseconds,
                          offset_at(zone, floor_divide(microseconds, micros_per_second)));
}

char* write_timestamp_ntz(char* out, int64_t microseconds) {
  return write_local_time(out, microseconds, 0);
}

std::string format_date(int32_t days) {
  TextRoom room;
  return {room.data(), write_date(room.data(), days)};
}

std::string format_timestamp(int64_t microseconds, absl::TimeZone zone) {
  TextRoom room;
  return {room.data(), write_timestamp(room.data(), microseconds, zone)};
}

std::optional<int32_t> parse_date(std::string_view text) {
  Cursor cursor(text);
  const auto day = read_day(cursor);
  if (!day || !(cursor.at_end() || cursor.skip(' ') || cursor.skip('T'))) return std::nullopt;
  return std::in_range<int32_t>(*day) ? std::optional(static_cast<int32_t>(*day)) : std::nullopt;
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
