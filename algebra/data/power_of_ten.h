#pragma once

#include <array>

#include "graft/algebra/data/type.h"

namespace graft {

// For 0 to 38.
inline Int128 power_of_ten(int exponent) {
  static constexpr auto powers = [] {
    std::array<Int128, DataType::max_precision + 1> powers{1};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
    return powers;
  }();
  return powers[exponent];
}

}  // namespace graft
