#include "graft/algebra/data/text/interval_units.h"

#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "graft/algebra/data/text/clock.h"
#include "graft/algebra/data/text/cursor.h"

namespace graft {
namespace {

constexpr auto named_units = std::to_array<NamedUnit>({
    {"year", IntervalUnit::year, 12},
    {"month", IntervalUnit::month, 1},
    {"week", IntervalUnit::day, 7},
    {"day", IntervalUnit::day, 1},
    {"hour", IntervalUnit::hour, micros_per_hour},
    {"minute", IntervalUnit::minute, micros_per_minute},
    {"second", IntervalUnit::second, micros_per_second},
    {"millisecond", IntervalUnit::second, 1000},
    {"microsecond", IntervalUnit::second, 1},
});

// Only seconds may have a fraction. Digits past the microseconds are dropped.
std::optional<Int128> read_amount(std::string_view text, const NamedUnit& unit) {
  detail::Cursor signed_part(text);
  const bool negative = signed_part.negative();
  detail::Cursor cursor(signed_part.rest());
  const std::string_view whole = cursor.digits();
  const bool has_point = unit.size == micros_per_second && cursor.skip('.');
  const std::string_view fraction = has_point ? cursor.digits() : "";
  if (!cursor.at_end() || (whole.empty() && fraction.empty()) || fraction.size() > 9) {
    return std::nullopt;
  }
  Int128 amount = 0;
  for (const char digit : whole) {
    amount = amount * 10 + (digit - '0');
    if (amount > INT64_MAX) return std::nullopt;
  }
  amount = amount * unit.size + detail::fraction_micros(fraction);
  return negative ? -amount : amount;
}

}  // namespace

const NamedUnit* find_interval_unit(std::string_view word) {
  if (absl::EndsWithIgnoreCase(word, "s")) word.remove_suffix(1);
  const auto* found = std::ranges::find_if(
      named_units, [&](const NamedUnit& unit) { return absl::EqualsIgnoreCase(unit.name, word); });
  return found == named_units.end() ? nullptr : found;
}

bool UnitSum::add(bool negative, std::string_view amount, const NamedUnit& unit) {
  const auto count = read_amount(amount, unit);
  if (!count) return false;
  first = std::min(first, unit.field);
  last = std::max(last, unit.field);
  const auto add_to = [&](auto& part) {
    return !__builtin_add_overflow(part, negative ? -*count : *count, &part);
  };
  if (unit.field > IntervalUnit::day) return add_to(total.micros);
  return add_to(unit.field == IntervalUnit::day ? total.days : total.months);
}

bool UnitSum::add_all(std::string_view text) {
  const std::vector<std::string_view> words =
      absl::StrSplit(text, absl::ByAnyChar(" \t\r\n\f\v"), absl::SkipEmpty());
  size_t i = !words.empty() && absl::EqualsIgnoreCase(words[0], "interval") ? 1 : 0;
  if (i == words.size()) return false;
  for (; i < words.size(); i += 2) {
    const bool negative = words[i] == "-";
    const bool has_sign = negative || words[i] == "+";
    if (has_sign) ++i;
    const NamedUnit* unit = i + 1 < words.size() ? find_interval_unit(words[i + 1]) : nullptr;
    if (!unit || (has_sign && absl::StrContains("+-", words[i][0]))) return false;
    if (!add(negative, words[i], *unit)) return false;
  }
  return true;
}

std::optional<CalendarInterval> parse_calendar_interval(std::string_view text) {
  UnitSum sum;
  return sum.add_all(text) ? std::optional(sum.total) : std::nullopt;
}

std::string to_string(CalendarInterval interval) {
  std::vector<std::string> parts;
  const auto add = [&](int64_t amount, std::string_view unit) {
    if (amount != 0) parts.push_back(fmt::format("{} {}", amount, unit));
  };
  add(interval.months / 12, "years");
  add(interval.months % 12, "months");
  add(interval.days, "days");
  add(interval.micros / micros_per_hour, "hours");
  add(interval.micros % micros_per_hour / micros_per_minute, "minutes");
  if (const int64_t rest = interval.micros % micros_per_minute; rest != 0 || parts.empty()) {
    parts.push_back(fmt::format("{}{}{} seconds", rest < 0 ? "-" : "",
                                std::abs(rest) / micros_per_second,
                                detail::format_fraction(std::abs(rest) % micros_per_second)));
  }
  return fmt::format("{}", fmt::join(parts, " "));
}

}  // namespace graft
