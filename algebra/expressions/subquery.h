#pragma once

// A subquery is correlated if its plan has outer references (PlanFacts::outer).

#include "graft/algebra/expressions/expr.h"
#include "graft/algebra/plans/plan.h"

namespace graft {

// The one column of the plan's one row: NULL if it has none, and an error if it has more.
GRAFT_NODE(ScalarSubquery, Expr, (Plan, plan));
GRAFT_BEHAVIOUR(ScalarSubquery);
GRAFT_SHOW(ScalarSubquery);

GRAFT_NODE(Exists, Expr, (Plan, plan));
GRAFT_BEHAVIOUR(Exists);
GRAFT_SHOW(Exists);

// `values` have the types of the plan's columns.
GRAFT_NODE(InSubquery, Expr, (Exprs, values), (Plan, plan));
GRAFT_BEHAVIOUR(InSubquery);
GRAFT_SHOW(InSubquery);

}  // namespace graft
