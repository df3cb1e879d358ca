#pragma once

#include <vector>

#include "graft/algebra/interfaces/strategy.h"

namespace graft::planner {

// How many groups so many rows make, given the values of their keys.
double count_groups(std::vector<ColumnEstimate> keys, double rows);

}  // namespace graft::planner
