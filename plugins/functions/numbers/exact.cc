#include "graft/plugins/functions/numbers/exact.h"

#include <absl/strings/charconv.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>
#include <optional>

namespace graft::functions {
namespace {

// A dividend can have 38 digits and be shifted by 44 more, which is past 256 bits.
using Wide = boost::multiprecision::int512_t;

constexpr int max_digits = DataType::max_precision;

Wide widen(Int128 value, int exponent = 0) {
  Wide wide = value;
  for (; exponent > 0; exponent -= max_digits) wide *= power_of_ten(std::min(exponent, max_digits));
  return wide;
}

Int128 narrow(const Wide& value) {
  const Int128 too_large = power_of_ten(max_digits);
  return abs(value) >= too_large ? too_large : static_cast<Int128>(value);
}

Int128 divide(const Wide& value, const Wide& divisor, Rounding rounding) {
  const int sign = divisor.sign();
  return narrow(divide_rounding<Wide>(value * sign, divisor * sign, rounding));
}

// value * 10^exponent, if it has at most 38 digits.
std::optional<Int128> shifted(Int128 value, int exponent) {
  if (exponent > max_digits) return std::nullopt;
  const Int128 bound = power_of_ten(max_digits - exponent);
  if (value >= bound || value <= -bound) return std::nullopt;
  return value * power_of_ten(exponent);
}

template <class T>
T remainder_of(const T& a, const T& b, bool positive) {
  const T remainder = a % b;
  return positive && remainder < 0 && b > 0 ? remainder + b : remainder;
}

}  // namespace

Int128 wide_quotient(Int128 value, Int128 divisor, Rounding rounding) noexcept {
  if (divisor < 0) {
    value = -value;
    divisor = -divisor;
  }
  if (fits_int64(value) && fits_int64(divisor)) {
    return divide_rounding(static_cast<int64_t>(value), static_cast<int64_t>(divisor), rounding);
  }
  if (rounding != Rounding::half_up) return divide_rounding(value, divisor, rounding);
  // One unsigned division. Neither side reaches 2^127, so their sum fits.
  const auto bits = static_cast<UInt128>(value);
  const auto by = static_cast<UInt128>(divisor);
  const auto quotient = static_cast<Int128>(((value < 0 ? -bits : bits) + by / 2) / by);
  return value < 0 ? -quotient : quotient;
}

Int128 wide_shift(Int128 value, int exponent, Rounding rounding) noexcept {
  if (value == 0) return 0;
  if (exponent >= 0) return shifted(value, exponent).value_or(power_of_ten(max_digits));
  // Only the sign is left to matter.
  if (exponent < -max_digits) return wide_quotient(value < 0 ? -1 : 1, 10, rounding);
  return wide_quotient(value, power_of_ten(-exponent), rounding);
}

Int128 wide_add(Int128 a, int left, Int128 b, int right, int dropped) noexcept {
  const auto x = shifted(a, left);
  const auto y = shifted(b, right);
  if (Int128 sum = 0; x && y && !__builtin_add_overflow(*x, *y, &sum)) {
    return dropped == 0 ? sum : wide_shift(sum, -dropped, Rounding::half_up);
  }
  return divide(widen(a, left) + widen(b, right), widen(1, dropped), Rounding::half_up);
}

Int128 wide_multiply(Int128 a, Int128 b, int dropped) noexcept {
  if (Int128 product = 0; dropped <= max_digits && !__builtin_mul_overflow(a, b, &product)) {
    return dropped == 0 ? product : wide_shift(product, -dropped, Rounding::half_up);
  }
  return divide(widen(a) * widen(b), widen(1, dropped), Rounding::half_up);
}

Int128 wide_divide(Int128 a, int left, Int128 b, int right, Rounding rounding) noexcept {
  const auto x = shifted(a, left);
  const auto y = shifted(b, right);
  if (x && y) return wide_quotient(*x, *y, rounding);
  return divide(widen(a, left), widen(b, right), rounding);
}

Int128 wide_remainder(Int128 a, int left, Int128 b, int right, bool positive) noexcept {
  const auto x = shifted(a, left);
  const auto y = shifted(b, right);
  if (x && y) return remainder_of(*x, *y, positive);
  return narrow(remainder_of(widen(a, left), widen(b, right), positive));
}

Digits shortest_digits(double value) noexcept {
  std::array<char, 32> text{};  // as in -1.25e+07
  const char* end =
      std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific).ptr;
  Digits result{0, 0};
  int count = 0;
  const char* at = text.data();
  for (; *at != 'e'; ++at) {
    if (*at == '-' || *at == '.') continue;
    result.digits = result.digits * 10 + (*at - '0');
    ++count;
  }
  std::from_chars(at + (at[1] == '+' ? 2 : 1), end, result.exponent);
  result.exponent -= count - 1;
  if (value < 0) result.digits = -result.digits;
  return result;
}

double nearest_double(Int128 digits, int exponent) noexcept {
  // A long double is off by less than the margin. Where no double's midpoint lies within that, it
  // rounds as the exact quotient does.
  constexpr int exact_powers = 27;
  if (exponent <= 0 && exponent >= -exact_powers) {
    const auto extended = [](Int128 n) {
      return static_cast<long double>(static_cast<int64_t>(n >> 64)) * 0x1p64L +
             static_cast<long double>(static_cast<uint64_t>(n));
    };
    const long double quotient = extended(digits) / extended(power_of_ten(-exponent));
    const long double margin = quotient * 2 * std::numeric_limits<long double>::epsilon();
    const auto rounded = static_cast<double>(quotient - margin);
    if (rounded == static_cast<double>(quotient + margin)) return rounded;
  }
  std::array<char, 64> text{};
  const char* end = fmt::format_to(text.data(), "{}e{}", digits, exponent);
  double value = 0;
  if (absl::from_chars(text.data(), end, value).ec != std::errc() && exponent > 0) {
    value *= std::numeric_limits<double>::infinity();
  }
  return value;
}

}  // namespace graft::functions
