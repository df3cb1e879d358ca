#include "graft/plugins/csv/values/inference.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "graft/algebra/data/text.h"
#include "graft/plugins/csv/values/plain_values.h"
#include "graft/plugins/csv/values/short_numbers.h"
#include "graft/plugins/csv/values/written_values.h"

namespace graft::csv {
namespace {

using enum Notation;

// A set of spellings has four bits for each notation, one for each of its types. Of those that fit
// a column, the lowest is taken.
constexpr uint32_t fits_double = 0b1000;
constexpr uint32_t fits_decimal = 0b1100;
constexpr uint32_t fits_bigint = 0b1110;
constexpr uint32_t fits_int = 0b1111;
constexpr uint32_t fits_timestamp = 0b10;
constexpr uint32_t fits_date = 0b11;

constexpr uint32_t number(Notation notation, uint32_t types = fits_int) {
  return types << 4 * static_cast<int>(notation);
}
constexpr uint32_t time(Notation notation, uint32_t types = fits_date) {
  return notation == plain ? types << 12 : number(notation, types) << 4;
}
constexpr uint32_t any_number(uint32_t types = fits_int) {
  return number(plain, types) | number(grouped, types) | number(comma, types);
}
constexpr uint32_t any_time(uint32_t types = fits_date) {
  return time(plain, types) | time(certain, types) | time(day_first, types) |
         time(month_first, types);
}
constexpr uint32_t boolean = 1U << 28;
// No spelling, but a doubt: `192.168.100.200` is also a number with its thousands set off.
constexpr uint32_t address = 1U << 29;

Spelling first_of(uint32_t spellings) {
  const int bit = std::countr_zero(spellings);
  if (1U << bit == boolean) return {TypeId::boolean};
  if (bit < 12) {
    const DataType types[] = {TypeId::integer, TypeId::bigint,
                              DataType::decimal(DataType::max_precision, 0), TypeId::float64};
    return {types[bit % 4], static_cast<Notation>(bit / 4)};
  }
  return {bit % 4 == 0 ? TypeId::date : TypeId::timestamp,
          bit < 16 ? plain : static_cast<Notation>(bit / 4 - 1)};
}

bool all_digits(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isdigit); }

bool is_address(std::string_view text) {
  const auto is_byte = [](std::string_view part) {
    return all_digits(part) && parse_integer(part) <= 255;
  };
  return std::ranges::count(text, '.') == 3 &&
         std::ranges::all_of(std::vector<std::string_view>(absl::StrSplit(text, '.')), is_byte);
}

// Beside fractions, an identifier that a double would round stays text.
uint32_t types_of_integer(int64_t value) {
  if (std::in_range<int32_t>(value)) return fits_int;
  const bool is_exact = static_cast<Int128>(static_cast<double>(value)) == value;
  return is_exact ? fits_bigint : fits_bigint & ~fits_double;
}

uint32_t types_of_number(std::string_view text) {
  constexpr size_t phone_number_digits = 8;
  const std::string_view digits = text.substr(text.starts_with('-') || text.starts_with('+'));
  if (digits.empty() || (digits.size() > 1 && digits[0] == '0' && absl::ascii_isdigit(digits[1]))) {
    return 0;
  }
  if (all_digits(digits)) {
    if (text[0] == '+' && digits.size() >= phone_number_digits) return 0;
    if (const auto value = parse_integer(text)) return types_of_integer(*value);
    if (digits.size() > DataType::max_precision) return 0;
    const bool is_round = digits.find_last_not_of('0') < std::numeric_limits<double>::digits10;
    return is_round ? fits_decimal : fits_decimal & ~fits_double;
  }
  for (const std::string_view word : {"NaN", "nan", "Infinity", "Inf", "inf"}) {
    if (digits == word) return fits_double;
  }
  const auto is_numeric = [](char c) {
    return absl::ascii_isdigit(c) || c == '.' || (c | ' ') == 'e' || c == '-' || c == '+';
  };
  const auto value = std::ranges::all_of(digits, is_numeric) ? parse_double(text) : std::nullopt;
  return value && std::isfinite(*value) ? fits_double : 0;
}

// The short cuts give what SpellingGuess::see() would find, or else nothing.

template <char Point>
[[gnu::always_inline]] inline uint32_t quick_number(std::string_view cell, uint8_t& seen) {
  const auto read = plain_number(cell, Point);
  if (!read) return 0;
  seen |= read->is_negative ? marks::minus : marks::unsigned_number;
  if (read->scale == 0) {
    if (read->whole < 10) return any_number();
    if (read->whole > 18) return 0;
    return any_number(types_of_integer(read->with_sign(static_cast<int64_t>(read->digits))));
  }
  const bool may_be_thousands =
      read->scale == 3 && read->whole <= 3 && cell[read->is_negative ? 1 : 0] != '0';
  if (Point == ',') return number(comma, fits_double) | (may_be_thousands ? number(grouped) : 0);
  return number(plain, fits_double) | number(grouped, fits_double) |
         (may_be_thousands ? number(comma) : 0);
}

}  // namespace

SpellingGuess::SpellingGuess(bool is_loose, char point)
    : possible_(boolean | (is_loose ? any_time() : time(plain))) {
  if (point != ',') possible_ |= number(plain);
  if (point == 0 ? is_loose : point == '.') possible_ |= number(grouped);
  if (point == 0 ? is_loose : point == ',') possible_ |= number(comma);
  if (point == 0 && is_loose) possible_ |= address;
}

[[gnu::noinline]] void SpellingGuess::see(std::string_view cell, const CellReader& reader) {
  if (is_text() || cell == reader.null_text()) return;
  if (cell.empty() && cell.data() != nullptr) cell = reader.empty_text();
  cell = absl::StripAsciiWhitespace(cell);
  if (cell.empty()) return;
  saw_any_ = true;
  uint32_t fits = (possible_ & any_number()) != 0 ? number_spellings(cell, reader) : 0;
  if (fits == 0 && (possible_ & any_time()) != 0) fits = time_spellings(cell, reader);
  if (absl::EqualsIgnoreCase(cell, "true") || absl::EqualsIgnoreCase(cell, "false")) fits = boolean;
  possible_ &= fits;
}

uint32_t SpellingGuess::number_spellings(std::string_view cell, const CellReader& reader) {
  if (reader.non_number(cell)) return any_number(fits_double);
  uint32_t fits = (possible_ & number(plain)) != 0 ? number(plain, types_of_number(cell)) : 0;
  for (const Notation notation : {grouped, comma}) {
    if ((possible_ & number(notation)) == 0) continue;
    if (const auto read = written_number(cell, notation == comma ? ',' : '.')) {
      fits |= number(notation, types_of_number(read->plain));
      marks_ |= read->marks;
    }
  }
  return fits != 0 && (possible_ & address) != 0 && is_address(cell) ? fits | address : fits;
}

uint32_t SpellingGuess::time_spellings(std::string_view cell, const CellReader& reader) const {
  const bool is_iso =
      cell.size() >= 10 && cell[4] == '-' && cell[7] == '-' && all_digits(cell.substr(0, 4));
  const auto fits = [&](TypeId type, bool looks_right) {
    return (reader.has_pattern(type) || looks_right) && reader.read(cell, type);
  };
  uint32_t plainly = 0;
  if ((possible_ & time(plain)) != 0 || is_iso) {
    if (fits(TypeId::timestamp, is_iso)) plainly = fits_timestamp;
    if (fits(TypeId::date, is_iso && cell.size() == 10)) plainly |= fits_date & ~fits_timestamp;
  }
  const WrittenTime written = written_time(cell);
  const uint32_t types = written.has_clock ? fits_timestamp : fits_date;
  uint32_t found = time(plain, plainly);
  if (written.day_first) found |= time(day_first, types);
  if (written.month_first) found |= time(month_first, types);
  if (written.day_first && written.is_certain) found |= time(certain, types);
  if (is_iso && !written.day_first) found = any_time(plainly);
  return reader.prefers_date() ? found : found & any_time(fits_timestamp);
}

template <class Quick, class Skips>
[[gnu::flatten]] void SpellingGuess::see_all(RecordReader& records, Cells cells,
                                             const CellReader& reader, Quick quick, Skips skips) {
  uint32_t possible = possible_;
  uint8_t seen = 0;
  const bool may_be_null = reader.null_looks_typed();
  for (size_t row = 0, size = records.size(); row < size; ++row) {
    if (skips(row)) [[likely]]
      continue;
    uint32_t fits = may_be_null ? 0 : quick(cells[row], seen);
    if (fits == 0) [[unlikely]] {
      const std::string_view text = records.text_of(cells[row]);
      if (text.data() == nullptr || text == reader.null_text()) continue;
      fits = quick(text, seen);
      if (fits == 0) {
        see(text, reader);
        fits = possible_;
        if (is_text()) break;
      }
    }
    possible &= fits;
  }
  possible_ &= possible;
  marks_ |= seen;
}

template <char Point>
void SpellingGuess::see_numbers(RecordReader& records, Cells cells, const CellReader& reader) {
  // A short integer changes no guess of a number. Nor does a fraction, once there has been one.
  const bool has_fraction = (possible_ & ~any_number(fits_double)) == 0 && proven_point() == Point;
  const size_t size = records.flawed().empty() ? records.size() : 0;
  const ShortNumbers numbers(cells, size, has_fraction ? Point : no_character, Wanted::shapes);
  marks_ |= numbers.any().sign;
  if (size != 0 && !numbers.any().is_other) return;
  see_all(
      records, cells, reader,
      [](std::string_view cell, uint8_t& seen) { return quick_number<Point>(cell, seen); },
      [&](size_t row) { return row < size && !numbers[row].is_other; });
}

void SpellingGuess::see(RecordReader& records, size_t column, const CellReader& reader) {
  const Cells cells = records.cells(column);
  // The first value tells which short cut to take. To see it twice does no harm.
  for (size_t row = 0; row < records.size() && !saw_any_; ++row)
    see(records.text_of(cells[row]), reader);
  if (is_text() || !saw_any_) return;
  if ((possible_ & (number(plain) | number(grouped))) != 0)
    return see_numbers<'.'>(records, cells, reader);
  if ((possible_ & number(comma)) != 0) return see_numbers<','>(records, cells, reader);

  if (possible_ == boolean) {
    return see_all(
        records, cells, reader,
        [](std::string_view cell, uint8_t&) { return plain_boolean(cell) ? boolean : 0; },
        [&](size_t row) { return plain_boolean(cells[row]).has_value(); });
  }
  const bool is_iso = !reader.has_pattern(TypeId::date) && !reader.has_pattern(TypeId::timestamp);
  const auto quick = [is_iso](std::string_view cell, uint8_t&) {
    if (!is_iso) return 0U;
    if (cell.size() == 10) return is_date_at(cell.begin()) ? any_time() : 0;
    return plain_timestamp(cell) ? any_time(fits_timestamp) : 0;
  };
  // A date changes no guess of a time. Nor does a timestamp, once there has been one.
  const bool has_clock = (possible_ & ~any_time(fits_timestamp)) == 0;
  see_all(records, cells, reader, quick, [=](size_t row) {
    const std::string_view cell = cells[row];
    return is_iso &&
           (cell.size() == 10 ? is_date_at(cell.begin())
                              : has_clock && cell.size() == 19 && is_timestamp_at(cell.begin()));
  });
}

void SpellingGuess::merge(const SpellingGuess& other) {
  possible_ &= other.possible_;
  marks_ |= other.marks_;
  saw_any_ |= other.saw_any_;
}

char SpellingGuess::proven_point() const {
  const bool fits_point = (possible_ & (number(plain) | number(grouped))) != 0;
  const bool fits_comma = (possible_ & number(comma)) != 0;
  if (!saw_any_ || fits_point == fits_comma || (possible_ & address) != 0) return 0;
  return fits_point ? '.' : ',';
}

Spelling SpellingGuess::best(char point) const {
  if (!saw_any_ || is_text() || (possible_ & address) != 0) return {};
  const Spelling first = first_of(possible_);
  if (first.notation == day_first && (possible_ & time(month_first)) != 0) return {};
  if (!first.type.is_numeric()) return first;

  // Brackets mean a minus only beside numbers that have none, and only one currency adds up.
  const bool has_odd_signs =
      (marks_ & marks::accountants_minus) != 0 &&
      (marks_ & (marks::minus | marks::unsigned_number)) != marks::unsigned_number;
  if (has_odd_signs || std::popcount(unsigned{marks_} / marks::first_currency) > 1) return {};
  if ((possible_ & number(comma)) == 0) return first;
  // 1.234 and 1,234 are whole numbers in one notation only.
  const Spelling with_comma = first_of(possible_ & number(comma));
  if (with_comma.type == first.type || point == '.') return first;
  return point == ',' ? with_comma : Spelling{};
}

std::vector<Spelling> best_spellings(std::span<const SpellingGuess> guesses,
                                     std::string_view separator) {
  const auto is_proven = [&](char point) {
    return std::ranges::count(guesses, point, &SpellingGuess::proven_point) != 0;
  };
  char point = separator == "," ? '.' : 0;
  if (is_proven('.') != is_proven(',')) point = is_proven('.') ? '.' : ',';
  std::vector<Spelling> spellings;
  for (const SpellingGuess& guess : guesses) {
    // Only semicolons cast doubt on what a program would write.
    const bool is_plain = separator != ";" && guess.best('.').notation == plain;
    spellings.push_back(guess.best(point == 0 && is_plain ? '.' : point));
  }
  return spellings;
}

}  // namespace graft::csv
