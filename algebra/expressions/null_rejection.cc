#include "graft/algebra/expressions/null_rejection.h"

#include "graft/algebra/algebra.h"

namespace graft {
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

}  // namespace graft
