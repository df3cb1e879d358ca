#pragma once

#include <string>
#include <string_view>

#include "graft/plugins/functions/numbers/exact.h"

namespace graft::functions {

// The digits of a number's magnitude, on either side of the point. `whole` is never empty.
struct FixedPoint {
  // digits * 10^exponent
  FixedPoint(Int128 digits, int exponent);
  // By its shortest digits. It is finite.
  explicit FixedPoint(double value);
  explicit FixedPoint(std::string_view text);

  // With exactly `scale` digits after the point. Rounds half up or half to even.
  FixedPoint round(size_t scale, Rounding rounding) const;

  std::string whole;
  std::string fraction;
};

// With commas, counted from the right. None if `size` is 0.
std::string in_groups(std::string_view digits, size_t size);

}  // namespace graft::functions
