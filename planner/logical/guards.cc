#include "graft/planner/logical/guards.h"

namespace graft::optimizer {
namespace {

struct Guarded {
  Expr expr;
  Expr guard;
};

Expr both(const Expr& guard, const Expr& more) { return guard ? And(guard, more) : more; }
Expr is(const Expr& condition, bool value) { return EqualNullSafe(condition, Literal(value)); }

// In the order of evaluation.
std::vector<Guarded> guarded_children(const Expr& expr, Expr guard) {
  if (const auto* connective = expr.as(Connective)) {
    const Expr undecided = Not(is(connective->left, expr.is(Or)));
    return {{connective->left, guard}, {connective->right, both(guard, undecided)}};
  }
  std::vector<Guarded> children;
  if (const auto* call = expr.as(AggregateCall); call && call->filter) {
    // The arguments come first in the tree, so a subquery in the filter is not yet joined.
    if (!has_subquery(call->filter)) guard = both(guard, is(call->filter, true));
  }
  for (const Expr& child : expr.children()) {
    if (const auto* branch = child.as(When)) {
      const Expr taken = is(branch->condition, true);
      children.push_back({branch->condition, guard});
      children.push_back({branch->result, both(guard, taken)});
      guard = both(guard, Not(taken));
    } else {
      children.push_back({child, guard});
      if (expr.is(Coalesce)) guard = both(guard, IsNull(child));
    }
  }
  return children;
}

// Whether `guard` was made from `earlier`, and so implies it.
bool narrows(Expr guard, const Expr& earlier) {
  while (guard && guard != earlier && guard.is(And)) guard = guard.as(And)->left;
  return guard == earlier;
}

}  // namespace

absl::flat_hash_map<Plan, Expr> subquery_guards(const Expr& expr) {
  absl::flat_hash_map<Plan, Expr> guards;
  std::vector<Guarded> pending = {{expr, Expr()}};
  while (!pending.empty()) {
    const Guarded next = std::move(pending.back());
    pending.pop_back();
    if (!has_subquery(next.expr)) continue;
    for (const Plan& plan : next.expr.children<Plan>()) {
      const auto [known, is_first] = guards.try_emplace(plan, next.guard);
      if (!is_first && !narrows(next.guard, known->second)) known->second = Expr();
    }
    const std::vector<Guarded> children = guarded_children(next.expr, next.guard);
    pending.insert(pending.end(), children.rbegin(), children.rend());
  }
  return guards;
}

}  // namespace graft::optimizer
