#pragma once

#include <absl/functional/function_ref.h>

#include <vector>

#include "graft/algebra/expressions/unresolved.h"

namespace graft::analyzer {

// A GROUP BY clause, resolved.
struct Grouping {
  Exprs keys;  // no two the same
  // Which of the keys each grouping set has. A plain GROUP BY has no sets.
  std::vector<std::vector<bool>> sets;
};

bool has_grouping_sets(const Exprs& clause);
Grouping resolve_grouping(const Exprs& clause, absl::FunctionRef<Expr(const Expr&)> resolve_key);

}  // namespace graft::analyzer
