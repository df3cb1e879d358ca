// Dates and timestamps to text, by a pattern.

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "graft/algebra/data/calendar.h"
#include "graft/algebra/data/datetime_pattern.h"
#include "graft/algebra/data/text/calendar_names.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

using detail::PatternItem;

struct Moment {
  int64_t days;
  int64_t micros_of_day = 0;
  absl::TimeZone zone = absl::UTCTimeZone();
  int offset = 0;  // in seconds
  std::string_view abbreviation = "UTC";
  CivilDate date = civil_date(days);
};

void write_number(int64_t value, int width, std::string& out) {
  if (width == 2 && value >= 0 && value < 100) {
    out += static_cast<char>('0' + value / 10);
    out += static_cast<char>('0' + value % 10);
    return;
  }
  if (value < 0) out += '-';
  const fmt::format_int digits(std::abs(value));
  if (std::cmp_less(digits.size(), width)) out.append(width - digits.size(), '0');
  out.append(digits.data(), digits.size());
}

void write_year(int64_t year, int count, std::string& out) {
  if (count == 2) return write_number(std::abs(year) % 100, 2, out);
  if (count >= 4 && year > 0 && std::cmp_greater(fmt::format_int(year).size(), count)) out += '+';
  write_number(year, count, out);
}

// `form` is the count of `x`: +08[30], +0800, +08:00, +0800[15] or +08:00[:15].
void write_offset(int offset, int form, std::string& out) {
  const int seconds = std::abs(offset);
  out += offset < 0 ? '-' : '+';
  write_number(seconds / 3600, 2, out);
  const auto write_part = [&](int part) {
    if (form == 3 || form == 5) out += ':';
    write_number(part, 2, out);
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
  absl::TimeZone::CivilInfo named = {.offset = moment.offset};
  std::string_view abbreviation = moment.abbreviation;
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

int64_t number_of(char letter, const Moment& moment) {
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

void write(const std::vector<PatternItem>& items, const Moment& moment, std::string& out) {
  for (const PatternItem& item : items) {
    const int count = item.count;
    switch (item.letter) {
      case 0:
        for (const char c : item.text) out += c;
        break;
      case '[':
      case ']':
        break;
      case 'y': {
        const int64_t year = moment.date.year;
        const bool before_era = year <= 0 && std::ranges::count(items, 'G', &PatternItem::letter);
        write_year(before_era ? 1 - year : year, count, out);
        break;
      }
      case 'S':
        write_number(moment.micros_of_day % micros_per_second * 1000, 9, out);
        out.resize(out.size() - 9 + count);
        break;
      case 'V':
        write_zone_id(moment, out);
        break;
      case 'z':
        write_zone_name(moment, count == 4, out);
        break;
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
        if (item.most > 0) {
          write_number(number_of(item.letter, moment), count, out);
        } else {
          out += name_of(item.letter, count == 4, moment);
        }
    }
  }
}

}  // namespace

void DatetimePattern::format_timestamp(int64_t micros, absl::TimeZone zone,
                                       std::string& out) const {
  absl::TimeZone::CivilInfo info = {.offset = 0, .zone_abbr = "UTC"};
  if (zone != absl::UTCTimeZone()) info = zone.At(absl::FromUnixMicros(micros));
  const int64_t time = floor_modulo(micros, micros_per_day) + info.offset * micros_per_second;
  write(items_,
        {int64_t{day_of(micros)} + day_of(time), floor_modulo(time, micros_per_day), zone,
         info.offset, info.zone_abbr},
        out);
}

void DatetimePattern::format_date(int32_t days, std::string& out) const {
  write(items_, {days}, out);
}

}  // namespace graft
