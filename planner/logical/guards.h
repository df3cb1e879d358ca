#pragma once

#include <absl/container/flat_hash_map.h>

#include "graft/algebra/algebra.h"

namespace graft::optimizer {

// For the plan of each subquery in `expr`, a condition that is true for the rows that evaluate it,
// and false for the others. It is absent if all do. Any subqueries in it come earlier in `expr`.
//   CASE WHEN a <> 0 THEN (SELECT ...) END   =>   (a <> 0) <=> true
absl::flat_hash_map<Plan, Expr> subquery_guards(const Expr& expr);

}  // namespace graft::optimizer
