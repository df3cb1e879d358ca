// Dates and timestamps to text, by a pattern.

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "graft/algebra/data/calendar.h"
#include "graft/algebra/data/datetime_pattern.h"
#include "graft/algebra/data/text/calendar_names.h"
#include "graft/algebra/data/text/digits.h"
#include "graft/algebra/data/zone_offsets.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

using detail::PatternItem;

struct Moment {
  int64_t days;
  int64_t micros_of_day = 0;
  absl::TimeZone zone = absl::UTCTimeZone();
  int offset = 0;  // in seconds
  int64_t instant = 0;
  CivilDate date = civil_date(days);
};

char* write_year(char* out, int64_t year, int count) {
  if (count == 2) return detail::write_two_digits(out, std::abs(year) % 100);
  if (count >= 4 && year > 9999 && std::cmp_greater(fmt::format_int(year).size(), count)) {
    *out++ = '+';
  }
  return detail::write_signed(out, year, count);
}

// `form` is the count of `x`: +08[30], +0800, +08:00, +0800[15] or +08:00[:15].
void write_offset(int offset, int form, std::string& out) {
  const int seconds = std::abs(offset);
  out += offset < 0 ? '-' : '+';
  out += fmt::format("{:02}", seconds / 3600);
  const auto write_part = [&](int part) {
    if (form == 3 || form == 5) out += ':';
    out += fmt::format("{:02}", part);
  };
  if (form > 1 || seconds / 60 % 60 != 0) write_part(seconds / 60 % 60);
  if (form > 3 && seconds % 60 != 0) write_part(seconds % 60);
}

// GMT+8, or in full GMT+08:00.
void write_gmt_offset(int offset, bool full, std::string& out) {
  out += "GMT";
  if (offset == 0) return;
  const size_t sign = out.size();
  write_offset(offset, 5, out);
  if (full) return;
  if (offset % 3600 == 0) out.resize(sign + 3);
  if (out[sign + 1] == '0') out.erase(sign + 1, 1);
}

bool is_fixed(absl::TimeZone zone) { return zone.name().starts_with("Fixed/"); }

void write_zone_id(const Moment& moment, std::string& out) {
  if (is_fixed(moment.zone)) return write_offset(moment.offset, 5, out);
  out += moment.zone.name();
}

void write_zone_name(const Moment& moment, bool full, std::string& out) {
  if (is_fixed(moment.zone)) return write_zone_id(moment, out);
  absl::TimeZone::CivilInfo named = moment.zone.At(absl::FromUnixMicros(moment.instant));
  std::string_view abbreviation = named.zone_abbr;
  // Before there was a standard time, a zone goes by the name of the one that it got.
  if (abbreviation == "LMT") {
    named = moment.zone.At(absl::UnixEpoch());
    abbreviation = named.zone_abbr;
  }
  if (!full) {
    if (!absl::ascii_isalpha(abbreviation[0])) return write_gmt_offset(moment.offset, true, out);
    out += abbreviation;
    return;
  }
  const auto* name = std::ranges::find_if(zone_names, [&](const ZoneName& name) {
    return name.abbreviation == abbreviation && name.minutes * 60 == named.offset;
  });
  if (name == zone_names.end()) {
    throw Error("UNSUPPORTED_FEATURE.ZONE_NAME",
                fmt::format("Graft has no full name for the zone {}; use `VV` in place of `zzzz`.",
                            moment.zone.name()));
  }
  out += name->full;
}

[[gnu::always_inline]] inline int64_t number_of(char letter, const Moment& moment) {
  const int64_t hour = moment.micros_of_day / micros_per_hour;
  switch (letter) {
    case 'M':
    case 'L':
      return moment.date.month;
    case 'Q':
    case 'q':
      return (moment.date.month + 2) / 3;
    case 'd':
      return moment.date.day;
    case 'D':
      return moment.days - days_since_epoch({moment.date.year, 1, 1}) + 1;
    case 'F':
      return (moment.date.day - 1) % 7 + 1;
    case 'H':
      return hour;
    case 'k':
      return hour == 0 ? 24 : hour;
    case 'K':
      return hour % 12;
    case 'h':
      return (hour + 11) % 12 + 1;
    case 'm':
      return moment.micros_of_day / micros_per_minute % 60;
    default:
      return moment.micros_of_day / micros_per_second % 60;
  }
}

std::string_view name_of(char letter, bool full, const Moment& moment) {
  constexpr std::string_view quarters[2][4] = {
      {"Q1", "Q2", "Q3", "Q4"}, {"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"}};
  const size_t length = full ? std::string_view::npos : 3;
  switch (letter) {
    case 'G':
      if (moment.date.year > 0) return full ? "Anno Domini" : "AD";
      return full ? "Before Christ" : "BC";
    case 'E':
      return day_names[weekday(moment.days)].substr(0, length);
    case 'a':
      return moment.micros_of_day < micros_per_day / 2 ? "AM" : "PM";
    case 'Q':
    case 'q':
      return quarters[full ? 1 : 0][(moment.date.month - 1) / 3];
    default:
      return month_names[moment.date.month - 1].substr(0, length);
  }
}

// Text, names and zones.
void write_words(const PatternItem& item, const Moment& moment, std::string& out) {
  const int count = item.count;
  switch (item.letter) {
    case 0:
      out += item.text;
      break;
    case '[':
    case ']':
      break;
    case 'V':
      return write_zone_id(moment, out);
    case 'z':
      return write_zone_name(moment, count == 4, out);
    case 'O':
    case 'X':
    case 'x':
    case 'Z':
      if (item.letter == 'O' || (item.letter == 'Z' && count == 4)) {
        write_gmt_offset(moment.offset, count == 4, out);
      } else if (moment.offset == 0 && item.letter != 'x' && (item.letter == 'X' || count == 5)) {
        out += 'Z';
      } else {
        write_offset(moment.offset, item.letter == 'Z' && count < 4 ? 2 : count, out);
      }
      break;
    default:
      out += name_of(item.letter, count == 4, moment);
  }
}

void write(const std::vector<PatternItem>& items, const Moment& moment, std::string& out) {
  // Numbers and separators gather here, where a byte costs less than in a string.
  constexpr ptrdiff_t longest_number = 40;
  std::array<char, 2 * longest_number> room;
  char* end = room.data();
  const auto flush = [&] {
    out.append(room.data(), std::exchange(end, room.data()) - room.data());
  };
  for (const PatternItem& item : items) {
    if (end - room.data() > longest_number) flush();
    if (item.letter == 0 && item.text.size() == 1) {
      *end++ = item.text[0];
    } else if (item.letter == 'y') {
      const int64_t year = moment.date.year;
      const bool before_era = year <= 0 && std::ranges::count(items, 'G', &PatternItem::letter);
      end = write_year(end, before_era ? 1 - year : year, item.count);
    } else if (item.letter == 'S') {
      detail::write_digits(end, moment.micros_of_day % micros_per_second * 1000, 9);
      end += item.count;
    } else if (item.most > 0) {
      const int64_t number = number_of(item.letter, moment);
      end = item.count == 2 && number < 100 ? detail::write_two_digits(end, number)
                                            : detail::write_digits(end, number, item.count);
    } else {
      flush();
      write_words(item, moment, out);
    }
  }
  flush();
}

}  // namespace

void DatetimePattern::format_timestamp(int64_t micros, absl::TimeZone zone,
                                       std::string& out) const {
  const int32_t offset = offset_at(zone, floor_divide(micros, micros_per_second));
  const int64_t time = floor_modulo(micros, micros_per_day) + offset * micros_per_second;
  write(items_,
        {int64_t{day_of(micros)} + day_of(time), floor_modulo(time, micros_per_day), zone, offset,
         micros},
        out);
}

void DatetimePattern::format_date(int32_t days, std::string& out) const {
  write(items_, {days}, out);
}

}  // namespace graft
