// The group-join: where each row of a join's build side is one group, the join finds the groups.

#include <algorithm>

#include "graft/algebra/plans/aggregates.h"
#include "graft/algebra/plans/dependencies.h"
#include "graft/planner/cost/costs.h"
#include "graft/planner/physical/aggregates/aggregation.h"
#include "graft/planner/physical/aggregates/join_path.h"
#include "graft/planner/physical/rules.h"

namespace graft::planner {
namespace {

// For each group that may get a row: keeping its keys, and clearing and reading its states.
constexpr double numbering_cost = 8;

// The column of `side` that has a key's value in every joined row, if there is one.
Expr column_for(const Expr& key, const Plan& side, const Plan& joined) {
  Expr value = without_alias(key);
  const auto* column = value.as(Attribute);
  if (!column || !agreeing_means_identical(column->type)) return {};
  if (output_ids(side).contains(column->id)) return value;
  const ColumnSet equal = dependencies(joined).equal_columns(column->id);
  for (const AttributeRef& own : output_of(side)) {
    if (equal.contains(own->id) && own->type == column->type) return own;
  }
  return {};
}

// A build side is numbered whole. A probe side has first lost its rows without a match to a filter.
double numbered_rows(const JoinPath& path, double joined_rows, Context& context) {
  const double rows = estimate(path.target, context).rows;
  const bool probes = rows > estimate(path.partner(), context).rows;
  return probes && rows <= 4 * joined_rows ? std::min(rows, joined_rows) : rows;
}

Candidate group_join(const Ref<AggregateKind>& original, Context& context) {
  const bool preferred = is_preferred("PlanGroupJoins", context);
  const double rows = estimate(original->child, context).rows;
  if (!preferred && rows < rows_worth_a_rewrite) return {};
  const Ref<AggregateKind> aggregate = without_projects(original);
  const auto is_distinct = [](const CallRef& call) { return call->distinct; };
  if (std::ranges::any_of(calls_in(aggregate->aggregates), is_distinct)) return {};

  std::optional<JoinPath> best;
  Exprs best_keys;
  double best_groups = rows;
  for_each_join_input(aggregate->child, [&](const JoinPath& path) {
    if (path.padded) return false;
    Exprs keys;
    for (const Expr& key : aggregate->keys) {
      if (!keys.emplace_back(column_for(key, path.target, aggregate->child))) return false;
    }
    const double groups = numbered_rows(path, rows, context);
    const bool pays = groups <= best_groups;
    if ((preferred || pays) && dependencies(path.target).is_key(references(keys))) {
      best = path;
      best_groups = groups;
      best_keys = std::move(keys);
    }
    return true;
  });
  if (!best) return {};

  const Expr number = new_attribute({"group", TypeId::bigint, false}, context);
  const Plan joined = best->with_target(NumberGroups(best_keys, number, best->target));
  double cost = grouping_cost(best_groups) / 5;
  const Physical plan =
      with_results(aggregate->keys, aggregate->aggregates, context, [&](const Exprs& calls) {
        cost += expression_cost(calls);
        return GroupJoinExec(to_attributes(aggregate->keys), number, calls, PlanLater(joined));
      });
  return {plan, preferred ? preferred_cost : rows * cost + best_groups * numbering_cost};
}

}  // namespace

// PlanGroupJoins: a join and an aggregate by a key of its build side share the join's hash table.
//   SELECT c.id, c.name, sum(o.total) FROM c JOIN o ON o.customer = c.id GROUP BY c.id, c.name
//     =>   each row of `c` is a group, and a row of `o` is added to the one that it matches
// Unless `c.id` is proven unique, two rows of `c` could belong to one group.
GRAFT_RULE_TO(PlanGroupJoins, Candidate) {
  GRAFT_CASE(
      (aggregate), aggregate = Aggregate(_, _, Join.where() | Project.where() | Filter.where()),
      when(!aggregate->keys.empty() && aggregate.may_contain(Join) && deterministic(aggregate))) {
    return group_join(aggregate, context);
  };
  GRAFT_CASE((keys, mark, child), NumberGroups(keys, mark, child)) {
    return {NumberGroupsExec(keys, mark, PlanLater(child))};
  };
}

}  // namespace graft::planner
