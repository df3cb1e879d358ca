#pragma once

// Whether two resolved trees mean the same. A yes is certain; a no says only that these forms of
// reasoning did not show it.

#include "graft/algebra/expressions/expr.h"
#include "graft/algebra/plans/plan.h"

namespace graft {

// A form to compare and hash within one process, and not to run. It has no names, and one order for
// the operands of `+`, `*`, comparisons, IN, AND and OR. An operand that can fail or is not
// deterministic keeps its place, and nothing moves past it.
Expr canonical(const Expr& expr);
// Also numbers the columns that the plan defines, and drops hints and projections that only rename.
Plan canonical(const Plan& plan);

// Both are deterministic, and give the same value for each row.
bool same_value(const Expr& a, const Expr& b);
// Both are deterministic, and give the same rows, with the same column at each position.
bool same_result(const Plan& a, const Plan& b);

}  // namespace graft
