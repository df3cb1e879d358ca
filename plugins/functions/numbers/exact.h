#pragma once

// Arithmetic on unscaled decimals that loses nothing on the way.

#include <array>
#include <cstdint>

#include "graft/algebra/data/power_of_ten.h"

namespace graft::functions {

inline Int128 largest_unscaled(DataType decimal) { return power_of_ten(decimal.precision()) - 1; }

template <class T>
bool fits_int64(T value) {
  return static_cast<int64_t>(value) == value;
}

enum class Rounding : int32_t { half_up, half_even, toward_zero, floor, ceiling };

// `divisor` is positive.
template <class T>
T divide_rounding(T value, T divisor, Rounding rounding) {
  T quotient = value / divisor;
  const T remainder = value % divisor;
  const T below = remainder < 0 ? -remainder : remainder;
  const T above = divisor - below;
  const int away = value < 0 ? -1 : 1;
  switch (rounding) {
    case Rounding::half_up:
      return quotient + (below >= above ? away : 0);
    case Rounding::half_even:
      return quotient + (below > above || (below == above && quotient % 2 != 0) ? away : 0);
    case Rounding::floor:
      return quotient - (remainder < 0 ? 1 : 0);
    case Rounding::ceiling:
      return quotient + (remainder > 0 ? 1 : 0);
    default:
      return quotient;
  }
}

// The slow paths, for any operands. Where a result would need more than 38 digits, they give one
// that has 39. Exponents are of ten, and those that are `left` or `right` are not negative.

// value / divisor, where divisor is not 0
[[gnu::const]] Int128 wide_quotient(Int128 value, Int128 divisor, Rounding rounding) noexcept;
// value * 10^exponent
[[gnu::const]] Int128 wide_shift(Int128 value, int exponent, Rounding rounding) noexcept;
// (a * 10^left + b * 10^right) / 10^dropped, rounded half up
[[gnu::const]] Int128 wide_add(Int128 a, int left, Int128 b, int right, int dropped) noexcept;
// a * b / 10^dropped, rounded half up
[[gnu::const]] Int128 wide_multiply(Int128 a, Int128 b, int dropped) noexcept;
// (a * 10^left) / (b * 10^right)
[[gnu::const]] Int128 wide_divide(Int128 a, int left, Int128 b, int right,
                                  Rounding rounding) noexcept;
// (a * 10^left) % (b * 10^right). With `positive`, as pmod.
[[gnu::const]] Int128 wide_remainder(Int128 a, int left, Int128 b, int right,
                                     bool positive) noexcept;

// Spark rounds a double by the shortest digits that read back as it, not by its binary value.
struct Digits {
  int64_t digits;
  int exponent;
};
// `value` is finite.
[[gnu::const]] Digits shortest_digits(double value) noexcept;
// The double nearest to digits * 10^exponent.
[[gnu::const]] double nearest_double(Int128 digits, int exponent) noexcept;

}  // namespace graft::functions
