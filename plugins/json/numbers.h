#pragma once

// JSON's numbers: their grammar, their digits and their values. The texts are those of a parser's
// items, so it is safe to read a little past them.

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "graft/plugins/json/document.h"

namespace graft::json {

// Integer or real, if the text is a number in digits.
std::optional<Kind> kind_of_number(std::string_view text, const Leniency& leniency);

// What it takes to hold a number exactly.
struct Digits {
  int64_t whole = 0;  // before the point
  int64_t scale = 0;  // after it
};
// The text is a finite number.
Digits digits_of(std::string_view text);
// Whether the nearest double keeps the number's digits. A fraction with up to 17 of them counts as
// kept, since that is how programs print their doubles.
bool fits_double(const Item& number);

namespace detail {

// The value of up to 8 digits, without a branch on how many they are.
inline uint64_t few_digits(const char* digits, size_t count) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t lanes = 0;
  std::memcpy(&lanes, digits, sizeof lanes);
  lanes = (lanes & 0x0F0F'0F0F'0F0F'0F0F) << (64 - 8 * count);
  lanes = (lanes * 10 + (lanes >> 8)) & 0x00FF'00FF'00FF'00FF;
  lanes = (lanes * 100 + (lanes >> 16)) & 0x0000'FFFF'0000'FFFF;
  return (lanes * 10'000 + (lanes >> 32)) & 0xFFFF'FFFF;
}

// Of 1 to 16.
inline int64_t digits_value(const char* digits, size_t count) {
  if (count <= 8) return static_cast<int64_t>(few_digits(digits, count));
  return static_cast<int64_t>(few_digits(digits, count - 8) * 100'000'000 +
                              few_digits(digits + count - 8, 8));
}

std::optional<int64_t> long_integer(std::string_view text);
double long_real(std::string_view text);

}  // namespace detail

// Absent if it needs more than 64 bits.
inline std::optional<int64_t> integer_value(const Item& integer) {
  if (integer.text.size() > 16) return detail::long_integer(integer.text);
  const size_t sign = integer.text[0] == '-' ? 1 : 0;
  const int64_t value = detail::digits_value(&integer.text[sign], integer.text.size() - sign);
  return sign == 0 ? value : -value;
}

[[gnu::always_inline]] inline double real_value(const Item& number) {
  static constexpr auto powers = [] {
    std::array<int64_t, 16> table{1};
    for (size_t i = 1; i < table.size(); ++i) table[i] = table[i - 1] * 10;
    return table;
  }();
  const std::string_view text = number.text;
  if (number.point == 0 || text.size() > 16) return detail::long_real(text);
  // Both sides of the division are exact, so it rounds correctly.
  const size_t sign = text[0] == '-' ? 1 : 0;
  const size_t scale = text.size() - number.point - 1;
  const int64_t unscaled = detail::digits_value(&text[sign], number.point - sign) * powers[scale] +
                           detail::digits_value(&text[number.point + 1], scale);
  const double value = static_cast<double>(unscaled) / static_cast<double>(powers[scale]);
  return sign == 0 ? value : -value;
}

}  // namespace graft::json
