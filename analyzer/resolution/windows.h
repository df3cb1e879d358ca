#pragma once

#include <span>

#include "graft/algebra/algebra.h"

namespace graft::analyzer {

// A resolved WindowCall with its window. It stays inside its expression while the SELECT is grouped
// and its names are looked up, and then moves into a Window below.
GRAFT_NODE(Over, Expr, (Expr, call), (Exprs, partition), (Exprs, order));
inline GRAFT_BEHAVIOUR(Over) {
  facts.type = type_of(node->call);
  facts.nullable = nullable(node->call);
}
GRAFT_SHOW(Over);

inline bool has_window(const Expr& expr) { return contains(expr, Over); }

// Takes the Overs out of the expressions. Gives `input` with a column for each.
Plan compute_windows(std::span<Expr* const> exprs, Plan input);

Rule ResolveWindows();
Rule CheckWindows();

}  // namespace graft::analyzer
