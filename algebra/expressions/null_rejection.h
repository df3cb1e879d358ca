#pragma once

#include "graft/algebra/expressions/attribute.h"

namespace graft {

// True only if `condition` cannot be true when all of `columns` are NULL.
bool rejects_nulls(const Expr& condition, const ColumnSet& columns);

}  // namespace graft
