// Numbers and Booleans, to text and back.

#include <absl/strings/numbers.h>
#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "graft/algebra/data/power_of_ten.h"
#include "graft/algebra/data/slot_text.h"
#include "graft/algebra/data/text.h"
#include "graft/algebra/data/text/cursor.h"
#include "graft/algebra/data/text/digits.h"

namespace graft {
namespace {

// As Java does: the shortest digits that read back, but at least two, and with an exponent outside
// [0.001, 10,000,000).
template <class Real>
char* write_as_java(char* out, Real value) {
  const auto write = [](char* at, std::string_view text) {
    return at + text.copy(at, text.size());
  };
  const Real magnitude = std::abs(value);
  if (value == 0 || (magnitude >= Real{0.001} && magnitude < Real{1e7})) {
    out = fmt::format_to(out, FMT_COMPILE("{}"), value);
    return value == std::trunc(value) ? write(out, ".0") : out;
  }
  if (std::isnan(value)) return write(out, "NaN");
  if (std::isinf(value)) return write(out, value > 0 ? "Infinity" : "-Infinity");
  const auto print = [&](auto... precision) {
    return std::to_chars(out, out + 32, value, std::chars_format::scientific, precision...).ptr;
  };
  char* end = print();
  if (out[value < 0 ? 2 : 1] != '.') end = print(1);
  char* mark = std::find(out, end, 'e');
  int exponent = 0;
  std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);
  *mark = 'E';
  return detail::write_signed(mark + 1, exponent);
}

char* write_wide_digits(char* out, UInt128 value, int width) {
  constexpr int low_digits = 19;
  if (value <= UINT64_MAX && width <= low_digits) return detail::write_digits(out, value, width);
  const auto low_limit = static_cast<UInt128>(power_of_ten(low_digits));
  const UInt128 high = value / low_limit;
  out = detail::write_digits(out, high, std::max(width - low_digits, 1));
  return detail::write_digits(out, value - high * low_limit, low_digits);
}

// Java's syntax differs from C's: it allows a suffix, as in `1.5f`, and no `nan(...)`, and a
// hexadecimal number needs its exponent.
template <class Real>
std::optional<Real> parse_real(std::string_view text, bool (*convert)(std::string_view, Real*)) {
  text = detail::trim(text);
  Real value = 0;
  if (!text.empty() && absl::ascii_isdigit(text.back())) {
    const char* end = text.data() + text.size();
    const auto plain = std::from_chars(text.data(), end, value);
    if (plain.ec == std::errc{} && plain.ptr == end) return value;
  }
  if (text.size() > 1 && !absl::ascii_isdigit(text.back())) {
    const char before = text[text.size() - 2];
    if (text.back() == ')') return std::nullopt;
    if (absl::StrContains("dDfF", text.back()) && (absl::ascii_isdigit(before) || before == '.')) {
      text.remove_suffix(1);
    }
  }
  const bool is_hex =
      std::ranges::any_of(text.substr(0, 3), [](char c) { return (c | 32) == 'x'; });
  if (is_hex && text.find_first_of("pP") == std::string_view::npos) return std::nullopt;
  return convert(text, &value) ? std::optional(value) : std::nullopt;
}

}  // namespace

char* write_real(char* out, double value) { return write_as_java(out, value); }
char* write_real(char* out, float value) { return write_as_java(out, value); }

char* write_decimal(char* out, Int128 unscaled, int scale) {
  const auto bits = static_cast<UInt128>(unscaled);
  const UInt128 magnitude = unscaled < 0 ? -bits : bits;
  const auto one = static_cast<UInt128>(power_of_ten(scale));
  const UInt128 whole = (magnitude | one) <= UINT64_MAX
                            ? static_cast<uint64_t>(magnitude) / static_cast<uint64_t>(one)
                            : magnitude / one;
  *out = '-';
  out = write_wide_digits(out + (unscaled < 0 ? 1 : 0), whole, 1);
  if (scale == 0) return out;
  *out = '.';
  return write_wide_digits(out + 1, magnitude - whole * one, scale);
}

std::string format_real(double value) {
  TextRoom room;
  return {room.data(), write_real(room.data(), value)};
}

std::string format_real(float value) {
  TextRoom room;
  return {room.data(), write_real(room.data(), value)};
}

std::string format_decimal(Int128 unscaled, int scale) {
  TextRoom room;
  const int held = std::min(scale, DataType::max_precision);
  std::string text(room.data(), write_decimal(room.data(), unscaled, held));
  // The digits of a small double lie further from the point than any decimal's.
  if (held < scale) text.insert(text.size() - held, scale - held, '0');
  return text;
}

std::optional<bool> parse_boolean(std::string_view text) {
  const auto is_text = [text = detail::trim(text)](std::string_view word) {
    return absl::EqualsIgnoreCase(text, word);
  };
  if (std::ranges::any_of(std::array{"true", "t", "yes", "y", "1"}, is_text)) return true;
  if (std::ranges::any_of(std::array{"false", "f", "no", "n", "0"}, is_text)) return false;
  return std::nullopt;
}

std::optional<int64_t> parse_integer(std::string_view text) {
  text = detail::trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  return result.ec == std::errc{} && result.ptr == end ? std::optional(value) : std::nullopt;
}

std::optional<double> parse_double(std::string_view text) {
  return parse_real<double>(text, absl::SimpleAtod);
}

std::optional<float> parse_float(std::string_view text) {
  return parse_real<float>(text, absl::SimpleAtof);
}

std::optional<Int128> parse_decimal(std::string_view text, int precision, int scale) {
  detail::Cursor cursor(text);
  const bool negative = cursor.negative();
  const std::string_view whole = cursor.digits();
  const std::string_view fraction = cursor.skip('.') ? cursor.digits() : "";
  int64_t exponent = 0;
  if (cursor.skip('e') || cursor.skip('E')) {
    const bool down = cursor.negative();
    const auto magnitude = cursor.number(1, 18);
    if (!magnitude) return std::nullopt;
    exponent = down ? -*magnitude : *magnitude;
  }
  const int64_t written = std::ssize(whole) + std::ssize(fraction);
  if (written == 0 || !cursor.at_end()) return std::nullopt;

  // Most numbers fit 64 bits, and need no rounding.
  if (exponent == 0 && std::ssize(fraction) <= scale &&
      std::ssize(whole) + scale <= std::min(precision, DataType::max_narrow_precision)) {
    int64_t value = 0;
    for (const char c : whole) value = value * 10 + (c - '0');
    for (const char c : fraction) value = value * 10 + (c - '0');
    value *= static_cast<int64_t>(power_of_ten(scale - static_cast<int>(fraction.size())));
    return negative ? -value : value;
  }

  const auto digit = [&](int64_t i) {
    if (i < 0 || i >= written) return 0;
    return (i < std::ssize(whole) ? whole[i] : fraction[i - whole.size()]) - '0';
  };
  int64_t first = 0;
  while (first < written && digit(first) == 0) ++first;
  if (first == written) return 0;
  const int64_t end = std::ssize(whole) + exponent + scale;  // of the digits that are kept
  if (end - first > precision) return std::nullopt;

  Int128 value = 0;
  bool all_nines = true;
  for (int64_t i = first; i < end; ++i) {
    value = value * 10 + digit(i);
    all_nines &= digit(i) == 9;
  }
  if (digit(end) >= 5) {
    if (all_nines && end - first == precision) return std::nullopt;
    ++value;
  }
  return negative ? -value : value;
}

}  // namespace graft
