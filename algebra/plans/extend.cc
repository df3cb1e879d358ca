#include "graft/algebra/plans/extend.h"

#include "graft/algebra/expressions/utilities.h"

namespace graft {

GRAFT_BEHAVIOUR(Extend) {
  const PlanFacts& below = node->child.facts();
  ColumnSet defined;
  facts.needs = {};
  for (const Expr& column : node->columns) {
    if (!column.is(Alias)) {
      facts.resolved = false;
      return;
    }
    facts.needs |= references(column) - defined;
    defined.insert(facts.output.emplace_back(to_attribute(column))->id);
  }
  facts.max_rows = below.max_rows;
  if (std::ranges::all_of(node->columns, [](const Expr& e) { return deterministic(e); })) {
    facts.passes = {below.output_ids};
  }
}

GRAFT_BEHAVIOUR(ExtendExec) {
  for (const Expr& column : node->columns) facts.output.push_back(to_attribute(column));
  facts.distribution = node->child.facts().distribution;
  facts.ordering = node->child.facts().ordering;
}

}  // namespace graft
