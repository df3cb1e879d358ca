#pragma once

// Turns a plan that reads the columns of an outer plan into one that does not, after Neumann and
// Kemper, "Unnesting Arbitrary Queries" (2015).

#include "graft/algebra/algebra.h"

namespace graft::optimizer {

// What a correlated plan gives for an outer row: the rows of `plan` that meet `conditions`, taken
// in order. Only the conditions read the outer row. `plan` has the original's columns, and maybe
// more.
struct Decorrelated {
  Plan plan;
  Exprs conditions{};
};

// `inner` holds no subqueries. It may go on reading the columns of queries further out.
// Throws UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY where there is no such plan.
Decorrelated decorrelate(const Plan& outer, const Plan& inner, Context& context);

// Each row of `outer` with each row that `inner` gives for it, and maybe more columns.
Plan lateral_join(const Plan& outer, const Plan& inner, Context& context);

}  // namespace graft::optimizer
