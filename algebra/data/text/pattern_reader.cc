// Text to dates and timestamps, by a pattern. Letter case does not matter; all else does.

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <span>
#include <utility>

#include "graft/algebra/data/calendar.h"
#include "graft/algebra/data/datetime_pattern.h"
#include "graft/algebra/data/text.h"
#include "graft/algebra/data/text/calendar_names.h"
#include "graft/algebra/data/zone_offsets.h"

namespace graft {
namespace {

using detail::PatternItem;

// A field may be read twice, but has to be the same each time.
class Slot {
 public:
  bool set(int64_t value) {
    if (value_ == unset) value_ = value;
    return value_ == value;
  }
  int64_t value_or(int64_t otherwise) const { return value_ == unset ? otherwise : value_; }

 private:
  static constexpr int64_t unset = INT64_MIN;
  int64_t value_ = unset;
};

class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) {}

  bool read_all(std::span<const PatternItem> items) {
    return read(items, 0, items.size()) && rest_.empty();
  }

  std::optional<int64_t> days() const {
    int64_t year = year_.value_or(1970);
    if (era_.value_or(-1) >= 0 && year < 1) return std::nullopt;
    if (era_.value_or(1) == 0) year = 1 - year;
    const auto month = static_cast<int32_t>(month_.value_or(1));
    const auto day = static_cast<int32_t>(day_.value_or(1));
    if (const int64_t ordinal = day_of_year_.value_or(0); ordinal != 0) {
      const int64_t days = days_since_epoch({year, 1, 1}) + ordinal - 1;
      const CivilDate date = civil_date(days);
      const bool agrees = date.year == year && month_.value_or(date.month) == date.month &&
                          day_.value_or(date.day) == date.day;
      return agrees ? std::optional(days) : std::nullopt;
    }
    if (day > 28 && day > days_in_month(year, month)) return std::nullopt;
    return days_since_epoch({year, month, day});
  }

  // `zone` is that of the clock, unless `heed_text` and the text gives one.
  std::optional<int64_t> micros(absl::TimeZone zone, bool heed_text) const {
    const auto day = days();
    if (!day) return std::nullopt;
    const int64_t hour = half_.value_or(0) * 12 + hour_of_half_.value_or(0);
    int64_t seconds = ((*day * 24 + hour) * 60 + minute_.value_or(0)) * 60 + second_.value_or(0);
    if (heed_text && zone_) zone = *zone_;
    if (heed_text && offset_) {
      seconds -= *offset_;
    } else {
      seconds -= offset_of_local(zone, seconds);
    }
    const Int128 micros = Int128{seconds} * micros_per_second + nanos_.value_or(0) / 1000;
    if (micros < INT64_MIN || micros > INT64_MAX) return std::nullopt;
    return static_cast<int64_t>(micros);
  }

 private:
  bool read(std::span<const PatternItem> items, size_t first, size_t end) {
    for (size_t i = first; i < end; ++i) {
      if (items[i].letter == '[') {
        if (Reader attempt = *this; attempt.read(items, i + 1, items[i].end)) *this = attempt;
        i = items[i].end;
      } else if (!read(items[i])) {
        return false;
      }
    }
    return true;
  }

  [[gnu::always_inline]] bool read(const PatternItem& item) {
    if (item.most > 0) return read_number(item);
    if (item.letter != 0) return read_words(item);
    return item.text.size() == 1 ? skip(item.text[0]) : skip(item.text);
  }

  bool skip(char c) {
    if (rest_.empty()) return false;
    if (rest_[0] != c && absl::ascii_tolower(rest_[0]) != absl::ascii_tolower(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  bool skip(std::string_view text) {
    if (!absl::StartsWithIgnoreCase(rest_, text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  int count_digits(int most) const {
    int count = 0;
    while (count < most && std::cmp_less(count, rest_.size()) &&
           absl::ascii_isdigit(rest_[count])) {
      ++count;
    }
    return count;
  }
  int64_t take_digits(int count) {
    int64_t value = 0;
    for (int i = 0; i < count; ++i) value = value * 10 + (rest_[i] - '0');
    rest_.remove_prefix(count);
    return value;
  }

  [[gnu::always_inline]] bool read_number(const PatternItem& item) {
    if (item.fewest == 2 && item.most == 2 && item.letter != 'y' && item.letter != 'S') {
      if (rest_.size() < 2) return false;
      const auto tens = static_cast<uint8_t>(rest_[0] - '0');
      const auto ones = static_cast<uint8_t>(rest_[1] - '0');
      rest_.remove_prefix(2);
      return tens < 10 && ones < 10 && store(item.letter, tens * 10 + ones);
    }
    return read_any_number(item);
  }

  bool read_any_number(const PatternItem& item) {
    // A year that outgrows four or more letters has a plus sign.
    const bool padded_year = item.letter == 'y' && item.count >= 4;
    const bool negative = item.letter == 'y' && item.count != 2 && skip('-');
    const bool positive = padded_year && !negative && skip('+');
    const int available = count_digits(item.most + item.reserved);
    if (available < item.fewest) return false;
    const int length = std::max(item.fewest, available - item.reserved);
    if (padded_year && !negative && positive != (length > item.count)) return false;
    int64_t value = take_digits(length);
    if (negative && value == 0) return false;
    if (item.letter == 'S') {
      for (int i = length; i < 9; ++i) value *= 10;
    }
    if (item.letter == 'y' && item.count == 2) value += 2000;
    return store(item.letter, negative ? -value : value);
  }

  [[gnu::always_inline]] bool store(char letter, int64_t value) {
    const auto within = [value](int64_t low, int64_t high) {
      return value >= low && value <= high;
    };
    switch (letter) {
      case 'y':
        return within(-999'999'999, 999'999'999) && year_.set(value);
      case 'd':
        return within(1, 31) && day_.set(value);
      case 'D':
        return within(1, 366) && day_of_year_.set(value);
      case 'H':
      case 'k':
        return (letter == 'H' ? within(0, 23) : within(1, 24)) && half_.set(value % 24 / 12) &&
               hour_of_half_.set(value % 12);
      case 'K':
      case 'h':
        return (letter == 'K' ? within(0, 11) : within(1, 12)) && hour_of_half_.set(value % 12);
      case 'm':
        return within(0, 59) && minute_.set(value);
      case 's':
        return within(0, 59) && second_.set(value);
      case 'S':
        return nanos_.set(value);
      default:
        return within(1, 12) && month_.set(value);
    }
  }

  [[gnu::noinline]] bool read_words(const PatternItem& item) {
    const bool full = item.count == 4;
    switch (item.letter) {
      case 'G':
        if (skip(full ? "Before Christ" : "BC")) return era_.set(0);
        return skip(full ? "Anno Domini" : "AD") && era_.set(1);
      case 'a':
        return skip("AM") ? half_.set(0) : skip("PM") && half_.set(1);
      case 'M':
      case 'L':
        for (int64_t month = 1; const std::string_view name : month_names) {
          if (skip(full ? name : name.substr(0, 3))) return month_.set(month);
          ++month;
        }
        return false;
      case 'z':
        return read_zone_name(full) || read_zone_id();
      case 'V':
        return read_zone_id();
      case 'O':
        return read_gmt_offset(full);
      case 'Z':
        if (full) return read_gmt_offset(true);
        return item.count == 5 ? read_zulu() || read_offset(5) : read_offset(2);
      default:
        return (item.letter == 'X' && read_zulu()) || read_offset(item.count);
    }
  }

  bool read_zulu() {
    if (!skip('Z')) return false;
    offset_ = 0;
    return true;
  }

  // `form` is the count of `x`. Under 0, the hour may have one digit, and minutes are optional.
  bool read_offset(int form) {
    const bool negative = skip('-');
    if (!negative && !skip('+')) return false;
    const int hour_digits = count_digits(2);
    if (hour_digits < (form == 0 ? 1 : 2)) return false;
    int64_t seconds = take_digits(hour_digits) * 3600;
    const auto read_part = [&](int unit) {
      const std::string_view before = rest_;
      const bool separated = (form != 0 && form != 3 && form != 5) || skip(':');
      if (separated && count_digits(2) == 2 && rest_[0] < '6') {
        seconds += take_digits(2) * unit;
        return true;
      }
      rest_ = before;
      return false;
    };
    const bool has_minutes = read_part(60);
    if (has_minutes && (form == 0 || form > 3)) read_part(1);
    offset_ = negative ? -seconds : seconds;
    return (has_minutes || form <= 1) && seconds <= 18 * 3600;
  }

  bool read_gmt_offset(bool full) {
    if (!skip("GMT")) return false;
    offset_ = 0;
    return (!rest_.starts_with('+') && !rest_.starts_with('-')) || read_offset(full ? 5 : 0);
  }

  bool read_zone_name(bool full) {
    for (const ZoneName& name : zone_names) {
      // UTC+1 is an id.
      if ((full || name.region != "UTC") && skip(full ? name.full : name.abbreviation)) {
        zone_ = parse_time_zone(name.region);
        return zone_.has_value();
      }
    }
    return false;
  }

  // The longest that comes next.
  bool read_zone_id() {
    constexpr size_t longest_id = 40;
    const std::string_view ahead = rest_.substr(0, longest_id);
    const auto in_id = [](char c) {
      return absl::ascii_isalnum(c) || absl::StrContains("/_+-:", c);
    };
    for (size_t size = std::ranges::find_if_not(ahead, in_id) - ahead.begin(); size > 0; --size) {
      zone_ = parse_time_zone(ahead.substr(0, size));
      if (zone_) return skip(ahead.substr(0, size));
    }
    return false;
  }

  std::string_view rest_;
  Slot era_, year_, month_, day_, day_of_year_, half_, hour_of_half_, minute_, second_, nanos_;
  std::optional<int64_t> offset_;  // in seconds
  std::optional<absl::TimeZone> zone_;
};

}  // namespace

std::optional<int64_t> DatetimePattern::parse_timestamp(std::string_view text,
                                                        absl::TimeZone zone) const {
  Reader reader(text);
  return reader.read_all(items_) ? reader.micros(zone, true) : std::nullopt;
}

std::optional<int64_t> DatetimePattern::parse_timestamp_ntz(std::string_view text) const {
  Reader reader(text);
  return reader.read_all(items_) ? reader.micros(absl::UTCTimeZone(), false) : std::nullopt;
}

std::optional<int32_t> DatetimePattern::parse_date(std::string_view text) const {
  Reader reader(text);
  const auto days = reader.read_all(items_) ? reader.days() : std::nullopt;
  if (!days || !std::in_range<int32_t>(*days)) return std::nullopt;
  return static_cast<int32_t>(*days);
}

}  // namespace graft
