#pragma once

#include "graft/algebra/plans/plan.h"

namespace graft::planner {

// A join's condition, as a hash join runs it.
struct JoinCondition {
  Exprs keys;      // EqualTos and EqualNullSafes, with the left input on the left
  Exprs residual;  // the other conjuncts, in order
};
JoinCondition split_keys(const Exprs& conjuncts, const Plan& left, const Plan& right);

// A conjunct as one of those keys, or absent.
Expr as_key(const Expr& conjunct, const ColumnSet& left, const ColumnSet& right);

}  // namespace graft::planner
