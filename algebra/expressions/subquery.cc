#include "graft/algebra/expressions/subquery.h"

#include "graft/trees/walk.h"

namespace graft {
namespace {

bool has_failing_expression(const Plan& plan) {
  return !walk(plan, [](const Tree& node) {
    if (!Expr::holds(node)) return Next::descend;
    return can_fail(Expr(node)) ? Next::stop : Next::skip_children;
  });
}

void describe_subquery(const Plan& plan, DataType type, ExprFacts& facts) {
  facts.type = type;
  facts.foldable = false;
  facts.deterministic &= deterministic(plan);
  // An uncorrelated plan runs once, whichever rows reach it.
  facts.can_fail |= !outer_references(plan).empty() && has_failing_expression(plan);
}

}  // namespace

GRAFT_BEHAVIOUR(ScalarSubquery) {
  const PlanFacts& plan = node->plan.facts();
  if (!plan.resolved || plan.output.size() != 1) return;
  describe_subquery(node->plan, plan.output.front()->type, facts);
  facts.nullable = true;
  facts.can_fail |= !plan.max_rows || *plan.max_rows > 1;
}

GRAFT_BEHAVIOUR(Exists) {
  if (resolved(node->plan)) describe_subquery(node->plan, TypeId::boolean, facts);
}

GRAFT_BEHAVIOUR(InSubquery) {
  const PlanFacts& plan = node->plan.facts();
  if (!plan.resolved || plan.output.size() != node->values.size()) return;
  for (size_t i = 0; i < plan.output.size(); ++i) {
    const AttributeRef& column = plan.output[i];
    if (column->type != type_of(node->values[i]) || !column->type.is_orderable()) return;
    facts.nullable |= column->nullable;
  }
  describe_subquery(node->plan, TypeId::boolean, facts);
}

}  // namespace graft
