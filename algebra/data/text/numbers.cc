// Numbers and Booleans, to text and back.

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "graft/algebra/data/text.h"
#include "graft/algebra/data/text/cursor.h"

namespace graft {
namespace {

// As Java does: the shortest digits that read back, but at least two, and with an exponent outside
// [0.001, 10,000,000).
template <class Real>
std::string java_text(Real value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  std::array<char, 32> buffer{};
  const auto print = [&](auto... format) {
    char* first = buffer.data();
    return std::string(first, std::to_chars(first, first + buffer.size(), value, format...).ptr);
  };

  const Real magnitude = std::abs(value);
  if (value == 0 || (magnitude >= Real{0.001} && magnitude < Real{1e7})) {
    const std::string text = print(std::chars_format::fixed);
    return absl::StrContains(text, '.') ? text : text + ".0";
  }
  std::string text = print(std::chars_format::scientific);
  if (!absl::StrContains(text, '.')) text = print(std::chars_format::scientific, 1);
  const size_t mark = text.find('e');
  return fmt::format("{}E{}", text.substr(0, mark), std::stoi(text.substr(mark + 1)));
}

// Java's syntax differs from C's: it allows a suffix, as in `1.5f`, and no `nan(...)`, and a
// hexadecimal number needs its exponent.
template <class Real>
std::optional<Real> parse_real(std::string_view text, bool (*convert)(std::string_view, Real*)) {
  text = detail::trim(text);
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
  Real value = 0;
  return convert(text, &value) ? std::optional(value) : std::nullopt;
}

}  // namespace

std::string format_real(double value) { return java_text(value); }
std::string format_real(float value) { return java_text(value); }

std::string format_decimal(Int128 unscaled, int scale) {
  const auto bits = static_cast<UInt128>(unscaled);
  std::string text = fmt::format("{:0{}}", unscaled < 0 ? -bits : bits, scale + 1);
  if (scale > 0) text.insert(text.size() - scale, 1, '.');
  if (unscaled < 0) text.insert(0, 1, '-');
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
