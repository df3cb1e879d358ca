#include "graft/plugins/csv/spelling.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/time/civil_time.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <chrono>
#include <cstring>
#include <span>
#include <string>

#include "graft/algebra/data/text.h"

namespace graft::csv {
namespace {

using enum Spelling;

constexpr uint32_t bit(Spelling spelling) { return 1U << static_cast<int>(spelling); }

// The spellings that read a cell as the same number or day whenever this one can.
constexpr uint32_t implied_by(Spelling spelling) {
  if (spelling >= integer && spelling <= bigint) return bit(date) - bit(spelling);
  return spelling == date ? bit(text) - bit(date) : bit(spelling);
}

bool is_digit(char c) { return absl::ascii_isdigit(c); }
bool all_digits(std::string_view s) { return !s.empty() && std::ranges::all_of(s, is_digit); }

std::string_view without_sign(std::string_view cell) {
  return cell.substr(cell.starts_with('-') || cell.starts_with('+'));
}

bool has_leading_zero(std::string_view digits) {
  return digits.size() > 1 && digits[0] == '0' && is_digit(digits[1]);
}

std::optional<Value> read_number(std::string_view cell, DataType type) {
  const std::string_view digits = without_sign(cell);
  if (digits.empty() || has_leading_zero(digits)) return {};
  if (!type.is(TypeId::float64)) {
    if (!all_digits(digits)) return {};
  } else if (digits != "NaN" && digits != "Infinity" && digits != "inf") {
    // A double would lose most of an identifier of 39 digits.
    if (digits.find_first_not_of("0123456789.eE+-") != std::string_view::npos ||
        (digits.size() > DataType::max_precision && all_digits(digits))) {
      return {};
    }
  }
  return parse_value(cell, type, {});
}

// A number whose thousands may be set off by `group` or a space, and whose minus may be a
// printer's.
std::optional<Value> read_grouped(std::string_view cell, char group, char point, DataType type) {
  const std::string marked(1, group);
  std::string text = absl::StrReplaceAll(
      cell,
      {{" ", marked}, {"\u00A0", marked}, {"\u202F", marked}, {"'", marked}, {"\u2212", "-"}});
  const size_t point_at = std::min(text.find(point), text.size());
  if (text.find(group, point_at) != std::string::npos) return {};
  const std::vector<std::string_view> groups =
      absl::StrSplit(without_sign(std::string_view(text).substr(0, point_at)), group);
  const auto is_full = [](std::string_view digits) { return digits.size() == 3; };
  if (groups.size() > 1 && (!all_digits(groups[0]) || groups[0].size() > 3 ||
                            !std::all_of(groups.begin() + 1, groups.end(), is_full))) {
    return {};
  }
  std::erase(text, group);
  std::ranges::replace(text, point, '.');
  return read_number(text, type);
}

constexpr std::string_view unambiguous_dates[] = {"%E4Y-%m-%d", "%E4Y/%m/%d", "%E4Y.%m.%d",
                                                  "%d %b %E4Y", "%d-%b-%E4Y", "%b %d, %E4Y",
                                                  "%b %d %E4Y"};
constexpr std::string_view day_first_dates[] = {"%d/%m/%E4Y", "%d.%m.%E4Y", "%d-%m-%E4Y"};
constexpr std::string_view month_first_dates[] = {"%m/%d/%E4Y", "%m-%d-%E4Y"};
constexpr std::string_view times_of_day[] = {"", " %H:%M:%E*S", " %H:%M", " %I:%M:%S %p",
                                             " %I:%M %p"};

// As on a clock with no zone.
std::optional<absl::Time> read_time(std::string_view cell, std::span<const std::string_view> dates,
                                    std::span<const std::string_view> times) {
  for (const std::string_view day : dates) {
    for (const std::string_view time : times) {
      absl::Time read;
      if (absl::ParseTime(std::string(day).append(time), cell, &read, nullptr)) return read;
    }
  }
  return {};
}

std::optional<Value> read_datetime(std::string_view cell, DataType type, absl::TimeZone zone,
                                   std::span<const std::string_view> other_dates) {
  if (cell.size() < 8 || !std::ranges::any_of(cell, is_digit)) return {};
  const bool is_date = type.is(TypeId::date);
  if (cell.size() >= 10 && cell[4] == '-' && cell[7] == '-' && all_digits(cell.substr(0, 4))) {
    return is_date && cell.size() > 10 ? std::nullopt : parse_value(cell, type, zone);
  }
  const auto times = std::span(times_of_day).first(is_date ? 1 : std::size(times_of_day));
  auto time = read_time(cell, other_dates, times);
  if (!time) time = read_time(cell, unambiguous_dates, times);
  if (!time) return {};
  return parse_value(absl::FormatTime("%E4Y-%m-%d %H:%M:%E*S", *time, absl::UTCTimeZone()), type,
                     zone);
}

template <class T>
bool read_whole(std::string_view cell, T& value) {
  const char* end = cell.data() + cell.size();
  const auto result = std::from_chars(cell.data(), end, value);
  return result.ec == std::errc{} && result.ptr == end;
}

template <class T>
bool read_plain_number(std::string_view cell, void* slot) {
  const std::string_view digits = cell.substr(cell.starts_with('-'));
  T value{};
  if (digits.empty() || digits.size() > DataType::max_precision || !is_digit(digits[0]) ||
      has_leading_zero(digits) || !read_whole(cell, value)) {
    return false;
  }
  std::memcpy(slot, &value, sizeof value);
  return true;
}

bool read_plain_date(std::string_view cell, void* slot) {
  namespace chrono = std::chrono;
  uint16_t year = 0;
  uint8_t month = 0;
  uint8_t day = 0;
  if (cell.size() != 10 || cell[4] != '-' || cell[7] != '-' ||
      !read_whole(cell.substr(0, 4), year) || !read_whole(cell.substr(5, 2), month) ||
      !read_whole(cell.substr(8, 2), day)) {
    return false;
  }
  const auto civil = chrono::year(year) / month / day;
  if (!civil.ok()) return false;
  const auto days = static_cast<int32_t>(chrono::sys_days(civil).time_since_epoch().count());
  std::memcpy(slot, &days, sizeof days);
  return true;
}

}  // namespace

DataType type_spelt(Spelling spelling) {
  switch (spelling) {
    case boolean:
      return TypeId::boolean;
    case integer:
      return TypeId::integer;
    case bigint:
    case grouped_integer:
    case comma_integer:
      return TypeId::bigint;
    case huge_integer:
      return DataType::decimal(DataType::max_precision, 0);
    case number:
    case grouped_number:
    case comma_number:
      return TypeId::float64;
    case text:
      return TypeId::string;
    default:
      return spelling < timestamp ? TypeId::date : TypeId::timestamp;
  }
}

std::optional<Value> read_spelt(std::string_view cell, Spelling spelling, absl::TimeZone zone) {
  if (spelling == text) return Value(std::string(cell));
  const DataType type = type_spelt(spelling);
  cell = absl::StripAsciiWhitespace(cell);
  if (cell.empty()) return Value::null(type);
  switch (spelling) {
    case boolean:
      if (absl::EqualsIgnoreCase(cell, "true")) return Value(true);
      return absl::EqualsIgnoreCase(cell, "false") ? std::optional(Value(false)) : std::nullopt;
    case grouped_integer:
    case grouped_number:
      return read_grouped(cell, ',', '.', type);
    case comma_integer:
    case comma_number:
      return read_grouped(cell, '.', ',', type);
    case date:
    case timestamp:
      return read_datetime(cell, type, zone, {});
    case day_first_date:
    case day_first_timestamp:
      return read_datetime(cell, type, zone, day_first_dates);
    case month_first_date:
    case month_first_timestamp:
      return read_datetime(cell, type, zone, month_first_dates);
    default:
      return read_number(cell, type);
  }
}

bool read_plainly(std::string_view cell, Spelling spelling, int64_t* slot) {
  switch (spelling) {
    case integer:
      return read_plain_number<int32_t>(cell, slot);
    case bigint:
      return read_plain_number<int64_t>(cell, slot);
    case number:
      return read_plain_number<double>(cell, slot);
    case date:
      return read_plain_date(cell, slot);
    default:
      return false;
  }
}

void SpellingGuess::see(std::string_view cell) {
  if (possible_ == 0 || absl::StripAsciiWhitespace(cell).empty()) return;
  saw_any_ = true;
  for (uint32_t untested = possible_; untested != 0;) {
    const auto spelling = static_cast<Spelling>(std::countr_zero(untested));
    int64_t slot = 0;
    if (read_plainly(cell, spelling, &slot) || read_spelt(cell, spelling, absl::UTCTimeZone())) {
      untested &= ~(implied_by(spelling) | (spelling == number ? bit(grouped_number) : 0));
    } else {
      possible_ &= ~bit(spelling);
      untested &= ~bit(spelling);
    }
  }
}

Spelling SpellingGuess::best(char separator) const {
  if (!saw_any_ || possible_ == 0) return text;
  const auto first = static_cast<Spelling>(std::countr_zero(possible_));
  const auto unless = [&](Spelling rival) { return (possible_ & bit(rival)) != 0 ? text : first; };
  switch (first) {
    case number:
      return separator == ';' ? unless(comma_number) : first;
    case grouped_integer:
      // Spaces between the thousands fit both conventions, and mean the same.
      return separator == ',' || (possible_ & bit(comma_integer)) != 0 ? first
                                                                       : unless(comma_number);
    case day_first_date:
      return unless(month_first_date);
    case day_first_timestamp:
      return unless(month_first_timestamp);
    default:
      return first;
  }
}

}  // namespace graft::csv
