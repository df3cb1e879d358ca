// What the physical nodes are like. They print in show.cc.

#include "graft/algebra/plans/physical.h"

#include "graft/algebra/expressions/operators.h"
#include "graft/algebra/expressions/utilities.h"

namespace graft {
namespace {

using Form = Distribution::Form;

void keep_arrangement(const Physical& child, PhysicalFacts& facts) {
  facts.distribution = child.facts().distribution;
  facts.ordering = child.facts().ordering;
}

// The same, as far as the node still gives the columns that describe it.
void keep_visible_arrangement(const Physical& child, PhysicalFacts& facts) {
  const PhysicalFacts& below = child.facts();
  if (below.distribution.form == Form::any && below.ordering.empty()) return;
  const ColumnSet visible(facts.output);
  if (visible.includes(references(below.distribution.keys))) {
    facts.distribution = below.distribution;
  }
  for (const Expr& order : below.ordering) {
    if (!visible.includes(references(order))) break;
    facts.ordering.push_back(order);
  }
}

// These have no use for the default output, which may be long.
bool lists_own_columns(const Physical& plan) {
  return plan.is(HashJoinExec) || plan.is(ScanExec) || plan.is(ProjectExec) ||
         plan.is(HashAggregateExec) || plan.is(UnionExec);
}

}  // namespace

PhysicalFacts::PhysicalFacts(const Physical& plan, Behaviour<PhysicalFacts> behaviour) {
  if (!lists_own_columns(plan)) {
    for (const Physical& child : plan.children()) {
      output.insert(output.end(), output_of(child).begin(), output_of(child).end());
    }
  }
  behaviour(*this);
}

GRAFT_BEHAVIOUR(ScanExec) { facts.output = node->output; }

GRAFT_BEHAVIOUR(ValuesExec) { facts.output = node->output; }

GRAFT_BEHAVIOUR(FilterExec) { keep_arrangement(node->child, facts); }

GRAFT_BEHAVIOUR(JoinFilterExec) { keep_arrangement(node->child, facts); }

GRAFT_BEHAVIOUR(LimitExec) { keep_arrangement(node->child, facts); }

GRAFT_BEHAVIOUR(ProjectExec) {
  facts.output = to_attributes(node->columns);
  keep_visible_arrangement(node->child, facts);
}

GRAFT_BEHAVIOUR(HashAggregateExec) {
  facts.output = to_attributes(node->keys);
  facts.distribution = {node->keys.empty() ? Form::single : Form::hashed, to_exprs(facts.output)};
  for (const Expr& aggregate : node->aggregates) facts.output.push_back(to_attribute(aggregate));
}

GRAFT_BEHAVIOUR(HashJoinExec) { facts.output = node->output; }

GRAFT_BEHAVIOUR(SortExec) { facts.ordering = node->order; }

GRAFT_BEHAVIOUR(UnionExec) { facts.output = node->output; }

GRAFT_BEHAVIOUR(ExpandExec) { facts.output = node->output; }

}  // namespace graft
