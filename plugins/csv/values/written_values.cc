#include "graft/plugins/csv/values/written_values.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "graft/algebra/data/calendar.h"
#include "graft/algebra/data/text/calendar_names.h"
#include "graft/algebra/data/text/clock.h"
#include "graft/algebra/data/text/cursor.h"

namespace graft::csv {
namespace {

using absl::ConsumePrefix;
using absl::ConsumeSuffix;
using detail::Cursor;

constexpr std::string_view currencies[] = {"$", "€", "£", "¥", "₹"};
constexpr std::string_view spaces[] = {" ", "\u00A0", "\u202F"};

bool take_space(std::string_view& text) {
  return std::ranges::any_of(spaces, [&](auto space) { return ConsumePrefix(&text, space); });
}

uint8_t take_currency(std::string_view& text) {
  uint8_t mark = marks::first_currency;
  for (const std::string_view sign : currencies) {
    if (ConsumePrefix(&text, sign)) {
      take_space(text);
      return mark;
    }
    if (ConsumeSuffix(&text, sign)) {
      for (const std::string_view space : spaces) ConsumeSuffix(&text, space);
      return mark;
    }
    mark *= 2;
  }
  return 0;
}

uint8_t take_sign(std::string_view& text) {
  if (ConsumePrefix(&text, "-") || ConsumePrefix(&text, "\u2212")) return marks::minus;
  if (text.starts_with('(') && ConsumeSuffix(&text, ")")) {
    text.remove_prefix(1);
    return marks::accountants_minus;
  }
  return ConsumeSuffix(&text, "-") ? marks::accountants_minus : 0;
}

// East Asian keyboards type full-width forms of ASCII, from U+FF01 on.
std::string narrowed(std::string_view text) {
  std::string narrow;
  while (!text.empty()) {
    const bool is_wide = text.size() > 2 && ConsumePrefix(&text, "\xEF\xBC");
    narrow += is_wide ? static_cast<char>(text[0] - '\x80' + ' ') : text[0];
    text.remove_prefix(1);
  }
  return narrow;
}

std::optional<int32_t> take_month_name(Cursor& cursor) {
  for (int32_t month = 1; const std::string_view name : month_names) {
    if (cursor.skip_word(name) || cursor.skip_word(name.substr(0, 3))) return month;
    ++month;
  }
  return std::nullopt;
}

// ` 9:30`, ` 21:30:15.25` or `, 9:30 PM`, to the end.
std::optional<int64_t> take_clock(Cursor& cursor) {
  cursor.skip(',');
  if (!cursor.skip(' ') && !cursor.skip('T')) return std::nullopt;
  auto hour = cursor.number(1, 2);
  const auto minute = cursor.skip(':') ? cursor.number(2, 2) : std::nullopt;
  const bool has_second = cursor.skip(':');
  const auto second = has_second ? cursor.number(2, 2) : 0;
  const int64_t fraction =
      has_second && cursor.skip('.') ? detail::fraction_micros(cursor.digits()) : 0;
  if (!hour || !minute || !second || *hour > 23 || *minute > 59 || *second > 59) return {};
  if (const bool is_afternoon = cursor.skip_word("PM"); is_afternoon || cursor.skip_word("AM")) {
    if (*hour > 12) return std::nullopt;
    hour = *hour % 12 + (is_afternoon ? 12 : 0);
  }
  if (!cursor.at_end()) return std::nullopt;
  return ((*hour * 60 + *minute) * 60 + *second) * micros_per_second + fraction;
}

}  // namespace

std::optional<WrittenNumber> written_number(std::string_view cell, char point) {
  std::string narrow;
  if (cell.find('\xEF') != std::string_view::npos) cell = narrow = narrowed(cell);

  WrittenNumber number;
  uint8_t sign = take_sign(cell);
  const bool is_bare =
      cell.empty() || (absl::ascii_isdigit(cell[0]) && absl::ascii_isdigit(cell.back()));
  if (!is_bare) number.marks = take_currency(cell);
  if (sign == 0) sign = take_sign(cell);
  number.marks |= sign == 0 ? marks::unsigned_number : sign;
  if (sign != 0) number.plain = "-";
  if (sign == 0 && ConsumePrefix(&cell, "+")) number.plain = "+";

  const std::string_view group = point == '.' ? "," : ".";
  for (size_t groups = 0;; ++groups) {
    const size_t count = std::ranges::find_if_not(cell, absl::ascii_isdigit) - cell.begin();
    number.plain += cell.substr(0, count);
    cell.remove_prefix(count);
    // In India, groups before the last have two digits.
    const bool is_indian = count == 2 && point == '.' && cell.starts_with(',');
    const bool has_more = !cell.empty() && (ConsumePrefix(&cell, group) || take_space(cell) ||
                                            ConsumePrefix(&cell, "'") || ConsumePrefix(&cell, "’"));
    if (groups == 0 ? has_more && (count == 0 || count > 3) : count != 3 && !is_indian) return {};
    if (!has_more) break;
  }
  if (cell.find_first_of(".,", 1) != std::string_view::npos) return std::nullopt;
  if (ConsumePrefix(&cell, {&point, 1})) number.plain += '.';
  number.plain += cell;
  return number;
}

WrittenTime written_time(std::string_view cell) {
  Cursor cursor(cell);
  std::optional<int64_t> year;
  std::optional<int64_t> month;
  std::optional<int64_t> day;
  char mark = 0;
  WrittenTime time{.is_certain = true};
  if (Cursor ahead = cursor; (year = ahead.number(4, 4))) {
    cursor = ahead;
    for (const char c : {'-', '/', '.'}) {
      if (mark == 0 && cursor.skip(c)) mark = c;
    }
    month = cursor.number(1, 2);
    if (mark != 0 && cursor.skip(mark)) day = cursor.number(1, 2);
  } else if ((day = cursor.number(1, 2))) {
    for (const char c : {'-', '/', '.', ' '}) {
      if (mark == 0 && cursor.skip(c)) mark = c;
    }
    month = cursor.number(1, 2);
    time.is_certain = !month;
    if (!month) month = take_month_name(cursor);
    const bool has_marks = mark != 0 && mark != ' ' && cursor.skip(mark);
    if (has_marks || time.is_certain) year = cursor.number(4, 4);
  } else if ((month = take_month_name(cursor))) {
    day = cursor.number(1, 2);
    cursor.skip(',');
    if (cursor.skip(' ')) year = cursor.number(4, 4);
  }
  if (!year || !month || !day) return {};
  time.has_clock = !cursor.at_end();
  const auto clock = time.has_clock ? take_clock(cursor) : 0;
  if (!clock) return {};

  const auto micros = [&](int64_t month, int64_t day) -> std::optional<int64_t> {
    const CivilDate date{*year, static_cast<int32_t>(month), static_cast<int32_t>(day)};
    if (!is_valid(date)) return std::nullopt;
    return days_since_epoch(date) * micros_per_day + *clock;
  };
  time.day_first = micros(*month, *day);
  if (time.is_certain) time.month_first = time.day_first;
  // Nobody writes the month first with full stops.
  if (!time.is_certain && mark != '.') time.month_first = micros(*day, *month);
  return time;
}

}  // namespace graft::csv
