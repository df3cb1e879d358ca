#pragma once

#include <algorithm>
#include <optional>

#include "graft/algebra/data/column.h"

namespace graft {

// Gives a plain column of 32- or 64-bit integers its bounds, from one pass over all its slots.
// Operators use them to skip tests and to index by value. Other columns stay as they are.
void set_bounds(ColumnData& column);

// Those of two columns end to end. Absent unless both have some.
inline std::optional<Bounds> bounds_of_both(std::optional<Bounds> a, std::optional<Bounds> b) {
  if (!a || !b) return std::nullopt;
  return Bounds{std::min(a->min, b->min), std::max(a->max, b->max)};
}

}  // namespace graft
