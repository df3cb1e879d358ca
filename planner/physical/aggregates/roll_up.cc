// ROLLUP, CUBE and GROUPING SETS, without a copy of each row for each set.

#include <algorithm>

#include "graft/algebra/expressions/aggregate_steps.h"
#include "graft/algebra/plans/aggregates.h"
#include "graft/planner/cost/costs.h"
#include "graft/planner/physical/aggregates/aggregation.h"
#include "graft/planner/physical/rules.h"

namespace graft::planner {
namespace {

constexpr double rows_worth_rolling_up = 2'000;

struct GroupingSets {
  Exprs keys;  // named, over the Expand's input
  std::vector<Exprs> sets;

  bool has_set_of_all_keys() const {
    return std::ranges::any_of(
        sets, [&](const Exprs& set) { return references(set).size() == keys.size(); });
  }
};

// Absent if rows of two projections could fall into one group.
std::optional<GroupingSets> sets_of(const Exprs& keys, const ExpandNode& expand, Context& context) {
  GroupingSets result{{}, std::vector<Exprs>(expand.projections.size())};
  absl::flat_hash_map<Expr, Expr> columns;
  bool apart = false;
  for (const Expr& key : keys) {
    const Expr read = without_alias(key);
    if (!read.is(Attribute)) return std::nullopt;
    const Exprs values = values_of(expand.output, expand.projections, read.as(Attribute)->id);
    apart = apart || tells_sets_apart(values);
    for (size_t i = 0; i < values.size(); ++i) {
      Expr value = values[i];
      if (can_fail(value)) return std::nullopt;
      if (!value.is(Literal)) {
        Expr& column = columns[value];
        if (!column) {
          result.keys.push_back(value.is(Attribute) ? value : new_alias(value, "key", context));
          column = to_attribute(result.keys.back());
        }
        value = column;
      }
      result.sets[i].push_back(value);
    }
  }
  if (!apart || result.keys.empty() || result.keys.size() > max_roll_up_keys) return std::nullopt;
  return result;
}

// The aggregates over the Expand's input. Absent if they read what differs from set to set.
std::optional<Exprs> before_expanding(const Exprs& aggregates, const ExpandNode& expand) {
  Substitution arguments;
  for (const ColumnId id : references(aggregates).ids()) {
    const Exprs values = values_of(expand.output, expand.projections, id);
    if (std::ranges::adjacent_find(values, std::not_equal_to()) != values.end())
      return std::nullopt;
    arguments.emplace(id, values[0]);
  }
  return substituted(aggregates, arguments);
}

Candidate roll_up(const Ref<AggregateKind>& aggregate, const ExpandNode& expand, Context& context) {
  const bool preferred = is_preferred("RollUpGroupingSets", context);
  const double rows = estimate(expand.child, context).rows;
  if (!preferred && rows < rows_worth_rolling_up) return {};
  const auto sets = sets_of(aggregate->keys, expand, context);
  const auto aggregates = before_expanding(aggregate->aggregates, expand);
  const auto splits = [&](const CallRef& call) { return splits_in_steps(call, context); };
  if (!sets || !aggregates || !std::ranges::all_of(calls_in(*aggregates), splits)) return {};

  NamedCalls first(context);
  const Exprs second = with_calls_replaced(*aggregates, [&](const CallRef& call) {
    return second_step(call, first.take(first_step(call)));
  });
  const Plan finest = Aggregate(sets->keys, first.aliases(), expand.child);
  const double groups = estimate(finest, context).rows;
  // Small sets are better off without a large one that the query does not ask for.
  if (!preferred && groups > rows / 2 && !sets->has_set_of_all_keys()) return {};

  Exprs tuples;
  for (const Exprs& set : sets->sets) tuples.push_back(Tuple(set));
  const Physical plan = with_results(aggregate->keys, second, context, [&](const Exprs& calls) {
    return RollUpExec(to_attributes(aggregate->keys), tuples, calls, PlanLater(finest));
  });
  const double cost = groups * static_cast<double>(tuples.size() - 1) * grouping_cost(0);
  return {plan, preferred ? preferred_cost : cost};
}

}  // namespace

// RollUpGroupingSets: rows are aggregated once, and each grouping set comes from a finer one.
//   SELECT a, b, sum(x) FROM t GROUP BY ROLLUP (a, b)
//     =>   the groups of (a, b), merged into those of (a), merged into the total
// `collect_list(x)` would come out in another order, and takes a copy of each row for each set.
GRAFT_RULE_TO(RollUpGroupingSets, Candidate) {
  GRAFT_CASE((aggregate, expand), aggregate = Aggregate(_, _, expand = Expand.where()),
             when(deterministic(aggregate) && expand->projections.size() > 1 &&
                  expand->projections.size() <= max_separate_sets)) {
    return roll_up(aggregate, *expand, context);
  };
}

}  // namespace graft::planner
