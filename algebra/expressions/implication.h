#pragma once

#include "graft/algebra/expressions/expr.h"

namespace graft {

// Whether `conclusion` is true, and so not NULL, for every row for which `premise` is. Both are
// resolved conditions over the same columns. It says nothing of errors.
//
// A yes is certain. It knows AND, OR, NOT, IS NULL, comparisons, IN lists of literals, and that a
// strict function of NULL is NULL; any other condition stands only for itself. Fold constants
// first. It says no to a problem that takes more than a few million steps.
bool implies(const Expr& premise, const Expr& conclusion);

}  // namespace graft
