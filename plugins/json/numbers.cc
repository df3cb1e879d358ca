#include "graft/plugins/json/numbers.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

#include "graft/algebra/data/text.h"

namespace graft::json {
namespace {

using Double = std::numeric_limits<double>;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_nonzero_digit(char c) { return c >= '1' && c <= '9'; }

bool skip_digits(std::string_view& text) {
  const auto count = std::ranges::find_if_not(text, is_digit) - text.begin();
  text.remove_prefix(count);
  return count > 0;
}

std::string_view mantissa_of(std::string_view text) {
  return {text.begin(), std::ranges::find_if(text, [](char c) { return c == 'e' || c == 'E'; })};
}

std::string_view from_first_digit(std::string_view mantissa) {
  return {std::ranges::find_if(mantissa, is_nonzero_digit), mantissa.end()};
}

std::string significant_digits(std::string_view text) {
  std::string digits(from_first_digit(mantissa_of(text)));
  std::erase(digits, '.');
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits;
}

}  // namespace

std::optional<Kind> kind_of_number(std::string_view text, const Leniency& leniency) {
  absl::ConsumePrefix(&text, "-");
  const bool padded = text.size() > 1 && text[0] == '0' && is_digit(text[1]);
  if ((padded && !leniency.leading_zeros) || !skip_digits(text)) return std::nullopt;
  if (text.empty()) return Kind::integer;
  if (absl::ConsumePrefix(&text, ".") && !skip_digits(text)) return std::nullopt;
  if (absl::ConsumePrefix(&text, "e") || absl::ConsumePrefix(&text, "E")) {
    if (!absl::ConsumePrefix(&text, "-")) absl::ConsumePrefix(&text, "+");
    if (!skip_digits(text)) return std::nullopt;
  }
  return text.empty() ? std::optional(Kind::real) : std::nullopt;
}

Digits digits_of(std::string_view text) {
  const std::string_view mantissa = mantissa_of(text);
  const size_t point = mantissa.find('.');
  int64_t scale = point == std::string_view::npos ? 0 : std::ssize(mantissa.substr(point + 1));
  if (mantissa.size() < text.size()) {
    const auto exponent = parse_integer(text.substr(mantissa.size() + 1)).value_or(INT32_MAX);
    scale -= std::clamp<int64_t>(exponent, -INT32_MAX, INT32_MAX);
  }
  const int64_t precision = std::ranges::count_if(from_first_digit(mantissa), is_digit);
  return {std::max<int64_t>(precision - scale, scale == 0 ? 1 : 0), std::max<int64_t>(scale, 0)};
}

bool fits_double(const Item& number) {
  const std::string_view text = number.text;
  if (number.kind == Kind::integer) {
    // Past this, some integers share a double.
    constexpr int64_t limit = int64_t{1} << Double::digits;
    if (const auto value = integer_value(number)) return *value >= -limit && *value <= limit;
  } else {
    const bool is_plain = number.point != 0;
    const std::string_view digits = from_first_digit(is_plain ? text : mantissa_of(text));
    if (digits.empty()) return true;
    if (!is_plain) {
      const double value = real_value(number);
      if (value == 0 || !std::isfinite(value)) return false;
    }
    if (digits.size() - std::ranges::count(digits, '.') <= Double::max_digits10) return true;
  }
  const std::string digits = significant_digits(text);
  const size_t precision = std::max<size_t>(digits.size(), 1) - 1;
  return digits == significant_digits(fmt::format("{:.{}e}", real_value(number), precision));
}

std::optional<int64_t> detail::long_integer(std::string_view text) { return parse_integer(text); }

double detail::long_real(std::string_view text) {
  double value = 0;
  if (std::from_chars(text.begin(), text.end(), value).ec == std::errc()) return value;
  return parse_double(text).value_or(NAN);
}

}  // namespace graft::json
