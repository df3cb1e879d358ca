#pragma once

#include <vector>

#include "graft/algebra/algebra.h"

namespace graft::optimizer {

// A node that gives a column, and the id that it has there.
struct ColumnStep {
  Plan node;
  ColumnId column;
};

// The nodes through which a column's values come unchanged, from `plan` down: projections, filters,
// and joins that do not pad it. The last is any other node, or lies some dozen steps down.
std::vector<ColumnStep> column_path(const Plan& plan, ColumnId column);

}  // namespace graft::optimizer
