#pragma once

// The proleptic Gregorian calendar on days since 1970-01-01, without branches or tables. Inside,
// years start in March, which puts the leap day last.

#include <algorithm>
#include <cstdint>

namespace graft {

inline constexpr int64_t micros_per_second = 1'000'000;
inline constexpr int64_t micros_per_minute = 60 * micros_per_second;
inline constexpr int64_t micros_per_hour = 60 * micros_per_minute;
inline constexpr int64_t micros_per_day = 24 * micros_per_hour;

// `divisor` is positive.
constexpr int64_t floor_divide(int64_t x, int64_t divisor) {
  return x / divisor - (x % divisor < 0 ? 1 : 0);
}
constexpr int64_t floor_modulo(int64_t x, int64_t divisor) {
  return x % divisor + (x % divisor < 0 ? divisor : 0);
}

constexpr int32_t day_of(int64_t local_micros) {
  return static_cast<int32_t>(floor_divide(local_micros, micros_per_day));
}

struct CivilDate {
  int64_t year;
  int32_t month;
  int32_t day;
};

namespace calendar {
inline constexpr uint64_t days_per_era = 146'097;  // 400 years
inline constexpr uint64_t days_per_four_years = 1461;
// Counting starts this many eras before year 0, so that every division is unsigned.
inline constexpr int64_t eras_ahead = 10'000'000;
inline constexpr int64_t days_ahead = eras_ahead * static_cast<int64_t>(days_per_era) + 719'468;
}  // namespace calendar

constexpr CivilDate civil_date(int64_t days) {
  using namespace calendar;
  const uint64_t quarter_days = 4 * static_cast<uint64_t>(days + days_ahead) + 3;
  const uint64_t century = quarter_days / days_per_era;
  const auto in_century = static_cast<uint32_t>(quarter_days % days_per_era) | 3;
  // After Neri and Schneider: one product holds both a quotient and its remainder.
  constexpr uint32_t per_quarter_day = 2'939'745;  // 2^32 / days_per_four_years
  constexpr uint32_t per_day = 2141;               // 2^16 * 5 / 153: five months have 153 days
  const uint64_t years = uint64_t{in_century} * per_quarter_day;
  const uint32_t in_year = static_cast<uint32_t>(years) / (4 * per_quarter_day);
  const uint32_t months = in_year * per_day + 197'913;  // March is 3
  const uint32_t winter = in_year >= 306 ? 1 : 0;
  return {static_cast<int64_t>(100 * century + (years >> 32) + winter) - 400 * eras_ahead,
          static_cast<int32_t>((months >> 16) - 12 * winter),
          static_cast<int32_t>((months & 0xFFFF) / per_day + 1)};
}

// The year is within four billion of 0. Month 13 is the next January.
constexpr int64_t days_since_epoch(CivilDate date) {
  using namespace calendar;
  const bool winter = date.month <= 2;
  const auto year = static_cast<uint64_t>(date.year + 400 * eras_ahead - (winter ? 1 : 0));
  const int month = winter ? date.month + 9 : date.month - 3;
  const uint64_t before_year = year * days_per_four_years / 4 - year / 100 + year / 400;
  return static_cast<int64_t>(before_year) + (153 * month + 2) / 5 + date.day - 1 - days_ahead;
}

constexpr int32_t days_in_month(int64_t year, int32_t month) {
  const int32_t leap = (year & (year % 25 == 0 ? 15 : 3)) == 0 ? 1 : 0;
  return month == 2 ? 28 + leap : 30 + ((month + month / 8) & 1);
}

constexpr bool is_valid(CivilDate date) {
  return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
         date.day <= days_in_month(date.year, date.month);
}

// A day that the new month lacks becomes its last.
constexpr int64_t add_months(int64_t days, int64_t months) {
  const CivilDate date = civil_date(days);
  const int64_t count = date.year * 12 + date.month - 1 + months;
  const int64_t year = floor_divide(count, 12);
  const auto month = static_cast<int32_t>(floor_modulo(count, 12) + 1);
  return days_since_epoch({year, month, std::min(date.day, days_in_month(year, month))});
}

// Monday is 0.
constexpr int32_t weekday(int64_t days) { return static_cast<int32_t>(floor_modulo(days + 3, 7)); }

}  // namespace graft
