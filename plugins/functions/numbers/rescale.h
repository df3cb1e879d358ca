#pragma once

#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/numbers/exact.h"

namespace graft::functions {

// From one type that is stored as an integer to another: divide, round, then multiply. Every cast
// among integers, decimals and intervals is one, and so is rounding them.
struct Scaling {
  enum class Purpose : int32_t { cast, round };

  Int128 divisor = 1;
  Rounding rounding = Rounding::half_up;
  Int128 factor = 1;
  Purpose purpose = Purpose::cast;

  // Moves the decimal point from one scale to another.
  static Scaling between(int from, int to, Rounding rounding = Rounding::half_up) {
    if (to >= from) return {.factor = power_of_ten(to - from)};
    return {.divisor = power_of_ten(from - to), .rounding = rounding};
  }
};

// The kernel reads the first argument, and checks that the result fits the binding's type.
KernelPtr bind_rescale(const Binding& binding, const Scaling& scaling);

}  // namespace graft::functions
