#include "graft/planner/logical/properties.h"

namespace graft::optimizer {

bool all_harmless(const Exprs& exprs) { return std::ranges::all_of(exprs, harmless); }

bool all_deterministic(const Exprs& exprs) {
  return std::ranges::all_of(exprs, [](const Expr& expr) { return deterministic(expr); });
}

std::optional<Key> as_key(const Expr& conjunct, const ColumnSet& first, const ColumnSet& second) {
  if (!conjunct.is(EqualTo) && !conjunct.is(EqualNullSafe)) return std::nullopt;
  const auto& [a, b] = *conjunct.as(Comparison);
  const ColumnSet in_a = references(a);
  const ColumnSet in_b = references(b);
  if (in_a.empty() || in_b.empty() || !deterministic(conjunct)) return std::nullopt;
  if (first.includes(in_a) && second.includes(in_b)) return Key{a, b};
  if (first.includes(in_b) && second.includes(in_a)) return Key{b, a};
  return std::nullopt;
}

Plans join_inputs(const Plan& plan) {
  Plans inputs;
  Plans pending = {plan};
  while (!pending.empty()) {
    const Plan next = std::move(pending.back());
    pending.pop_back();
    const auto* join = next.as(Join);
    const auto* project = next.as(Project);
    if (join && join->type == JoinType::inner) {
      pending.insert(pending.end(), {join->right, join->left});
    } else if (project && output_ids(project->child).includes(output_ids(next))) {
      pending.push_back(project->child);
    } else {
      inputs.push_back(next);
    }
  }
  return inputs;
}

}  // namespace graft::optimizer
