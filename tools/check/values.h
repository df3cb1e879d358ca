#pragma once

// The types that trials use, and their values.

#include <span>
#include <vector>

#include "graft/algebra/data/value.h"

namespace graft::check {

struct Samples {
  DataType type;
  int weight;
  std::vector<Value> usual;  // few, so that they meet. The simplest comes first.
  std::vector<Value> odd;    // extremes, NaN, boundaries
};

std::span<const Samples> all_samples();
// Those of the nearest type that has any: a decimal of another precision, say. Else null.
const Samples* find_samples(DataType type);
const Samples& samples_of(DataType type);

// A finite number that is large enough to swallow the usual ones in a sum of floats.
bool is_extreme(const Value& value);
// The value, and those next to it or like it, in every type that can hold them.
std::vector<Value> values_around(const Value& value);

}  // namespace graft::check
