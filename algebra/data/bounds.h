#pragma once

#include "graft/algebra/data/column.h"

namespace graft {

// Gives a plain column of 32- or 64-bit integers its bounds, from one pass over all its slots.
// Operators use them to skip tests and to index by value. Other columns stay as they are.
void set_bounds(ColumnData& column);

}  // namespace graft
