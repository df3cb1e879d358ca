#include "graft/planner/logical/properties.h"

namespace graft::optimizer {
namespace {

// What is known of an expression when some columns are NULL. Each says more than the one before.
enum class Outcome : uint8_t { unknown, not_true, null };

Outcome outcome_of(const Expr& expr, const ColumnSet& columns,
                   absl::FunctionRef<Outcome(const Tree&)> known) {
  using enum Outcome;
  if (const auto* column = expr.as(Attribute)) return columns.contains(column->id) ? null : unknown;
  if (const auto* both = expr.as(And)) {
    return std::min(std::max(known(both->left), known(both->right)), not_true);
  }
  if (const auto* either = expr.as(Or)) return std::min(known(either->left), known(either->right));
  if (const auto* test = expr.as(IsNotNull)) return known(test->child) == null ? not_true : unknown;
  if (const auto* in = expr.as(In)) {
    return known(in->value) == null && !in->candidates.empty() ? null : unknown;
  }
  bool has_null_child = false;
  expr.for_each_child([&](const Tree& child) { has_null_child |= known(child) == null; });
  return has_null_child && expr.facts().strict ? null : unknown;
}

}  // namespace

bool all_harmless(const Exprs& exprs) { return std::ranges::all_of(exprs, harmless); }

bool all_deterministic(const Exprs& exprs) {
  return std::ranges::all_of(exprs, [](const Expr& expr) { return deterministic(expr); });
}

bool rejects_nulls(const Expr& condition, const ColumnSet& columns) {
  absl::flat_hash_map<const Node*, Outcome> outcomes;
  const auto known = [&](const Tree& node) {
    const auto found = outcomes.find(node.node());
    return found == outcomes.end() ? Outcome::unknown : found->second;
  };
  const auto enter = [&](const Tree& node) {
    return Expr::holds(node) && node.may_contain(Attribute) && !outcomes.contains(node.node());
  };
  walk_up(condition, enter, [&](const Tree& node) {
    outcomes.emplace(node.node(), outcome_of(Expr(node), columns, known));
  });
  return known(condition) != Outcome::unknown;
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
