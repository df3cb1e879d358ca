#pragma once

// Values that are far more common than the others of their column.

#include <optional>

#include "graft/algebra/data/value.h"
#include "graft/algebra/interfaces/strategy.h"

namespace graft::planner {

// The share of a column's rows, NULLs aside, that have this value. Absent unless it is skewed.
std::optional<double> skewed_share(const ColumnEstimate& column, const Value& value);

// How many times more often two columns agree than they would with evenly spread values. It is
// large where the same values are common in both, and 1 if either has no common ones.
double match_factor(const ColumnEstimate& left, const ColumnEstimate& right);

}  // namespace graft::planner
