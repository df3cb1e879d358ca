// Intervals, to text and back.

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <array>
#include <span>

#include "graft/algebra/data/text.h"
#include "graft/algebra/data/text/clock.h"
#include "graft/algebra/data/text/cursor.h"

namespace graft {
namespace {

struct Unit {
  uint64_t size;   // in months or microseconds
  int64_t limit;   // when it follows a larger unit
  char separator;  // from that unit
  int width;
};

constexpr auto all_units = std::to_array<Unit>({
    {12, 0, 0, 1},
    {1, 12, '-', 1},
    {86'400 * micros_per_second, 0, 0, 1},
    {3600 * micros_per_second, 24, ' ', 2},
    {60 * micros_per_second, 60, ':', 2},
    {micros_per_second, 60, ':', 2},
});

std::span<const Unit> units_of(DataType type) {
  const auto first = static_cast<size_t>(type.first_unit());
  return std::span(all_units).subspan(first, static_cast<size_t>(type.last_unit()) - first + 1);
}

// `DAY TO HOUR`.
std::string qualifier(DataType type) {
  return to_sql(type.without_name()).substr(std::string_view("INTERVAL ").size());
}

// The text of the whole units, and what they leave over.
std::pair<std::string, uint64_t> format_units(int64_t value, DataType type) {
  std::string text = value < 0 ? "-" : "";
  uint64_t rest = value < 0 ? -static_cast<uint64_t>(value) : value;
  const auto units = units_of(type);
  for (const Unit& unit : units) {
    if (&unit != units.data()) text += unit.separator;
    text += fmt::format("{:0{}}", rest / unit.size, unit.width);
    rest %= unit.size;
  }
  return {text, rest};
}

std::optional<Int128> read_units(detail::Cursor& cursor, DataType type) {
  const bool negative = cursor.negative();
  Int128 total = 0;
  const auto units = units_of(type);
  for (const Unit& unit : units) {
    const bool leads = &unit == units.data();
    if (!leads && !cursor.skip(unit.separator)) return std::nullopt;
    const auto count = cursor.number(1, leads ? 18 : 2);
    if (!count || (!leads && *count >= unit.limit)) return std::nullopt;
    total += Int128{*count} * unit.size;
  }
  if (type.last_unit() == IntervalUnit::second && cursor.skip('.')) {
    const std::string_view digits = cursor.digits();
    if (digits.empty() || digits.size() > 9) return std::nullopt;
    total += detail::fraction_micros(digits);
  }
  return negative ? -total : total;
}

// What follows the word INTERVAL.
std::optional<Int128> read_literal(detail::Cursor& cursor, DataType type) {
  const bool negative = cursor.negative();
  if (!cursor.skip('\'')) return std::nullopt;
  const auto total = read_units(cursor, type);
  if (!total || !cursor.skip('\'')) return std::nullopt;
  for (const std::string_view word : absl::StrSplit(qualifier(type), ' ')) {
    if (!cursor.skip_word(word)) return std::nullopt;
  }
  return negative ? -*total : *total;
}

}  // namespace

std::string detail::interval_literal(int64_t value, DataType type) {
  auto [text, rest] = format_units(value, type);
  if (type.last_unit() == IntervalUnit::second) text += format_fraction(rest);
  return fmt::format("INTERVAL '{}' {}", text, qualifier(type));
}

std::string detail::interval_in_full(int64_t value, DataType type) {
  const auto [text, rest] = format_units(value, type.id());
  return type.is(TypeId::day_time_interval) ? fmt::format("{}.{:06}000", text, rest) : text;
}

std::optional<int64_t> parse_interval(std::string_view text, DataType type) {
  detail::Cursor cursor(text);
  const auto total =
      cursor.skip_word("interval") ? read_literal(cursor, type) : read_units(cursor, type);
  const Int128 max = type.storage() == Storage::i32 ? INT32_MAX : INT64_MAX;
  if (!total || !cursor.at_end() || *total > max || *total < -max - 1) return std::nullopt;
  return static_cast<int64_t>(*total);
}

}  // namespace graft
