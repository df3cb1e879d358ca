// What each built-in logical node makes of the estimates of its children. The nodes that have no
// case here are judged by PlanFacts::estimate_rows.

#include <cmath>

#include "graft/algebra/algebra.h"
#include "graft/algebra/plans/aggregates.h"
#include "graft/algebra/plans/common_tables.h"
#include "graft/algebra/plans/hints.h"
#include "graft/algebra/plans/window.h"
#include "graft/planner/cost/columns.h"
#include "graft/planner/cost/costs.h"
#include "graft/planner/cost/estimator.h"
#include "graft/planner/cost/groups.h"
#include "graft/planner/cost/join_model.h"
#include "graft/planner/cost/selectivity.h"

namespace graft::planner {
namespace {

ColumnId id_of(const Expr& named) {
  const auto* alias = named.as(Alias);
  return alias ? alias->id : named.as(Attribute)->id;
}

// Notes work on the rows that a join filter on any of their columns would spare.
Estimate after_work(Estimate estimate, double cost) {
  for (auto& [id, column] : estimate.columns) column.avoidable_cost += cost;
  return estimate;
}

// Where a filter keeps only one stretch of a table, the columns that sort it have narrow ranges.
void follow_stretches(const Exprs& tests, const Plan& child, Estimate& result, Context& context) {
  absl::flat_hash_map<ColumnId, Stretch> stretches;  // by table
  const auto keep = [&](ColumnId table, Stretch stretch) {
    stretches[table] = stretches[table] & stretch;
  };
  if (const auto* scan = child.as(Scan); scan && !scan->output.empty()) {
    for (const Expr& test : tests) {
      const auto* outcome = context.get<CachingEstimator>().sampler().run(test, *scan, context);
      if (outcome && outcome->stretch.is_short(outcome->rows))
        keep(scan->output[0]->id, outcome->stretch);
    }
  }
  for (const ColumnId id : references(tests).ids()) {
    const auto found = result.columns.find(id);
    const auto stretch = found == result.columns.end() ? std::nullopt : stretch_of(found->second);
    if (stretch) keep(table_of(found->second), *stretch);
  }
  if (stretches.empty()) return;
  for (auto& [id, column] : result.columns) {
    const auto found = stretches.find(table_of(column));
    if (found != stretches.end()) confine(column, found->second);
  }
}

Estimate estimate_filter(const Exprs& tests, const Plan& child, Context& context) {
  const Estimate& input = estimate(child, context);
  const double share = context.get<Estimator>().selectivity(tests, child);
  Estimate result = Restriction(tests, input).result(share);
  follow_stretches(tests, child, result, context);
  double costly = 0;
  for (const Expr& test : tests) costly += is_cheap(test) ? 0 : expression_cost(test);
  return after_work(std::move(result), costly * input.rows * share);
}

Estimate estimate_columns(const Exprs& columns, const Estimate& input) {
  Estimate result{input.rows};
  result.columns.reserve(columns.size());
  for (const Expr& column : columns) {
    result.columns.emplace(id_of(column), estimate_values(column, input));
  }
  return result;
}

double groups_of(const Exprs& keys, const Estimate& input) {
  std::vector<ColumnEstimate> values;
  for (const Expr& key : keys) values.push_back(estimate_values(key, input));
  return count_groups(std::move(values), input.rows);
}

// Each grouping set has its own groups.
double groups_of_sets(const Exprs& keys, const ExpandNode& expand, const Estimate& input) {
  const ColumnSet grouped = references(keys);
  double groups = 0;
  for (const Expr& projection : expand.projections) {
    Exprs set;
    for (size_t i = 0; i < expand.output.size(); ++i) {
      if (grouped.contains(expand.output[i]->id)) set.push_back(projection.as(Tuple)->values[i]);
    }
    groups += groups_of(set, input);
  }
  return groups;
}

Estimate estimate_groups(const Exprs& keys, const Exprs& aggregates, const Plan& child,
                         Context& context) {
  const Estimate& input = estimate(child, context);
  Estimate result = estimate_columns(keys, input);
  const auto* expand = keys.empty() ? nullptr : child.as(Expand);
  result.rows = expand ? groups_of_sets(keys, *expand, estimate(expand->child, context))
                       : groups_of(keys, input);
  // A value that was common in the table now has no more rows than any other.
  for (auto& [id, column] : result.columns) {
    column.source = nullptr;
    if (keys.size() == 1) column.null_share = std::min(column.null_share, 1 / result.rows);
  }
  const double cost = input.rows * grouping_cost(result.rows);
  result = after_work(std::move(result), cost);
  for (const Expr& aggregate : aggregates) {
    result.columns.emplace(id_of(aggregate), estimate_aggregate(aggregate, input, result.rows));
  }
  return result;
}

Estimate estimate_join(const JoinNode& join, Estimator& estimator) {
  const JoinCondition condition = split_keys(conjuncts(join.condition), join.left, join.right);
  const JoinInputs inputs = join_inputs(join.type, join.left, join.right, condition, estimator);
  const JoinModel model(inputs);
  const JoinCost cost = model.least_cost();

  Estimate result{model.rows()};
  const auto add_side = [&](Side side, const Plan& input) {
    const auto& columns = estimator.of(input).columns;
    result.columns.reserve(result.columns.size() + columns.size());
    for (const auto& [id, column] : columns) {
      result.columns.emplace(id, model.column_after(column, side, cost));
    }
    if (join.type != JoinType::inner && join.type != JoinType::semi) return;
    for (size_t i = 0; i < condition.keys.size(); ++i) {
      const auto& [a, b] = *condition.keys[i].as(Comparison);
      if (const auto* key = (side == left_side ? a : b).as(Attribute)) {
        result.columns[key->id] = model.key_after(inputs.keys[i], side, cost);
      }
    }
  };
  add_side(left_side, join.left);
  if (join.type != JoinType::semi && join.type != JoinType::anti) add_side(right_side, join.right);
  return result;
}

// Adds rows that are made of those of `input`, with these values for the columns of `output`.
void add_rows(Estimate& result, const Attributes& output, const auto& values,
              const Estimate& input) {
  result.rows += input.rows;
  for (size_t i = 0; i < output.size(); ++i) {
    unite(result.columns[output[i]->id], estimate_values(values[i], input),
          input.rows / result.rows);
  }
}

Estimate estimate_union(const Attributes& output, const Plans& inputs, Estimator& estimator) {
  Estimate result{.rows = 0};
  for (const Plan& input : inputs) add_rows(result, output, output_of(input), estimator.of(input));
  return result;
}

Estimate estimate_expand(const Attributes& output, const Exprs& projections,
                         const Estimate& input) {
  Estimate result{.rows = 0};
  for (const Expr& row : projections) add_rows(result, output, row.as(Tuple)->values, input);
  for (auto& [id, column] : result.columns) column.avoidable_cost = 0;
  return result;
}

Estimate estimate_window(const Exprs& partition, const Exprs& calls, Estimate result) {
  // Only a filter on a partition key gets below it.
  const ColumnSet keys = references(partition);
  const double cost = result.rows * sorting_cost(result.rows);
  for (auto& [id, column] : result.columns) {
    column.avoidable_cost = keys.contains(id) ? column.avoidable_cost + cost : 0;
  }
  std::optional<double> ranks;
  for (const Expr& call : calls) {
    const std::string& name = call.as(Alias)->child.as(WindowCall)->function.name;
    if (name != "row_number" && name != "rank" && name != "dense_rank") continue;
    if (!ranks) ranks = std::ceil(result.rows / groups_of(partition, result));
    result.columns[id_of(call)] = {.distinct = *ranks,
                                   .domain = *ranks,
                                   .guessed = false,
                                   .range = {{.min = 1, .max = *ranks, .step = 1}},
                                   .table_rows = result.rows};
  }
  return result;
}

}  // namespace

// EstimateNodes: guesses the rows and the values that each built-in node gives.
GRAFT_RULE_TO(EstimateNodes, std::optional<Estimate>) {
  GRAFT_CASE((scan), scan = Scan.where()) {
    return context.get<CachingEstimator>().sampler().estimate(*scan, context);
  };
  GRAFT_CASE((condition, child), Filter(condition, child)) {
    return estimate_filter(conjuncts(condition), child, context);
  };
  GRAFT_CASE((columns, child), Project(columns, child)) {
    return estimate_columns(columns, estimate(child, context));
  };
  GRAFT_CASE((keys, aggregates, child), Aggregate(keys, aggregates, child)) {
    return estimate_groups(keys, aggregates, child, context);
  };
  GRAFT_CASE((join), join = Join.where()) {
    return estimate_join(*join, context.get<Estimator>());
  };
  GRAFT_CASE((left), MarkJoin.where(MarkJoin.left = left)) {
    const Estimate& input = estimate(left, context);
    return after_work(input, input.rows * probe_cost(0));
  };
  GRAFT_CASE((child), Hinted(_, _, child)) { return estimate(child, context); };
  GRAFT_CASE((child), NumberGroups(_, _, child)) { return estimate(child, context); };
  GRAFT_CASE((child), Sort(_, child)) {
    const Estimate& input = estimate(child, context);
    return after_work(input, input.rows * sorting_cost(input.rows));
  };
  GRAFT_CASE((partition, calls, child), Window(partition, _, calls, child)) {
    return estimate_window(partition, calls, estimate(child, context));
  };
  GRAFT_CASE((output, projections, child), Expand(output, projections, child)) {
    return estimate_expand(output, projections, estimate(child, context));
  };
  GRAFT_CASE((columns, child), Shared(_, columns, child)) {
    // No join filter gets below it.
    Estimate result = estimate_columns(columns, estimate(child, context));
    for (auto& [id, column] : result.columns) column.avoidable_cost = 0;
    return result;
  };
  GRAFT_CASE((output, inputs), Union(output, inputs)) {
    return estimate_union(output, inputs, context.get<Estimator>());
  };
}

}  // namespace graft::planner
