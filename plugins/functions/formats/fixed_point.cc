#include "graft/plugins/functions/formats/fixed_point.h"

#include <algorithm>

#include "graft/algebra/data/text.h"

namespace graft::functions {

FixedPoint::FixedPoint(std::string_view text) : whole(text.substr(0, text.find('.'))) {
  if (whole.size() < text.size()) fraction = text.substr(whole.size() + 1);
}

FixedPoint::FixedPoint(Int128 digits, int exponent)
    : FixedPoint(format_decimal(digits < 0 ? -digits : digits, std::max(-exponent, 0))) {
  if (exponent > 0 && digits != 0) whole.append(exponent, '0');
}

FixedPoint::FixedPoint(double value)
    : FixedPoint(shortest_digits(value).digits, shortest_digits(value).exponent) {}

FixedPoint FixedPoint::round(size_t scale, Rounding rounding) const {
  std::string digits = whole + fraction;
  const size_t kept = whole.size() + scale;
  bool carry = kept < digits.size() && digits[kept] >= '5';
  if (carry && rounding == Rounding::half_even && digits[kept] == '5' &&
      digits.find_last_not_of('0') == kept) {
    carry = digits[kept - 1] % 2 != 0;
  }
  digits.resize(kept, '0');
  for (size_t i = kept; carry && i-- > 0;) {
    carry = digits[i] == '9';
    digits[i] = carry ? '0' : static_cast<char>(digits[i] + 1);
  }
  return FixedPoint((carry ? "1" : "") + digits.insert(whole.size(), "."));
}

std::string in_groups(std::string_view digits, size_t size) {
  std::string grouped;
  for (size_t i = 0; i < digits.size(); ++i) {
    if (size > 0 && i > 0 && (digits.size() - i) % size == 0) grouped += ',';
    grouped += digits[i];
  }
  return grouped;
}

}  // namespace graft::functions
