// What each built-in logical node makes of the estimates of its children. The nodes that have no
// case here are judged by PlanFacts::estimate_rows.

#include "graft/algebra/algebra.h"
#include "graft/algebra/plans/window.h"
#include "graft/planner/cost/columns.h"
#include "graft/planner/cost/costs.h"
#include "graft/planner/cost/estimator.h"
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

Estimate estimate_filter(const Exprs& tests, const Plan& child, Estimator& estimator) {
  const Estimate& input = estimator.of(child);
  const double share = estimator.selectivity(tests, child);
  double costly = 0;
  for (const Expr& test : tests) costly += is_cheap(test) ? 0 : expression_cost(test);
  return after_work(Restriction(tests, input).result(share), costly * input.rows * share);
}

Estimate estimate_columns(const Exprs& columns, const Estimate& input) {
  Estimate result{input.rows};
  result.columns.reserve(columns.size());
  for (const Expr& column : columns) {
    result.columns.emplace(id_of(column), estimate_values(column, input));
  }
  return result;
}

Estimate estimate_groups(const Exprs& keys, const Exprs& aggregates, const Estimate& input) {
  Estimate result = estimate_columns(keys, input);
  std::vector<ColumnEstimate> key_values;
  for (const Expr& key : keys) key_values.push_back(result.columns.at(id_of(key)));
  result.rows = std::min(input.rows, combinations(key_values, &ColumnEstimate::distinct));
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

// Inputs with the same column mostly share its values, so the one with the most speaks for all.
Estimate estimate_union(const Attributes& output, const Plans& inputs, Estimator& estimator) {
  Estimate result{.rows = 0};
  for (const Plan& input : inputs) {
    const Estimate& part = estimator.of(input);
    result.rows += part.rows;
    for (size_t i = 0; i < output.size(); ++i) {
      const ColumnEstimate values = estimate_values(output_of(input)[i], part);
      ColumnEstimate& column = result.columns[output[i]->id];
      column.distinct += values.distinct;
      column.domain = std::max(column.domain, values.domain);
      column.distinct = std::min(column.distinct, column.domain);
      column.null_share = std::max(column.null_share, values.null_share);
      column.avoidable_cost += values.avoidable_cost;
    }
  }
  return result;
}

}  // namespace

GRAFT_RULE_TO(EstimateNodes, std::optional<Estimate>) {
  GRAFT_CASE((relation, ordinals, output), Scan(relation, ordinals, output)) {
    return estimate_scan(relation, ordinals, output);
  };
  GRAFT_CASE((condition, child), Filter(condition, child)) {
    return estimate_filter(conjuncts(condition), child, context.get<Estimator>());
  };
  GRAFT_CASE((columns, child), Project(columns, child)) {
    return estimate_columns(columns, estimate(child, context));
  };
  GRAFT_CASE((keys, aggregates, child), Aggregate(keys, aggregates, child)) {
    return estimate_groups(keys, aggregates, estimate(child, context));
  };
  GRAFT_CASE((join), join = Join.where()) {
    return estimate_join(*join, context.get<Estimator>());
  };
  GRAFT_CASE((left), MarkJoin.where(MarkJoin.left = left)) {
    const Estimate& input = estimate(left, context);
    return after_work(input, input.rows * probe_cost(0));
  };
  GRAFT_CASE((child), Sort(_, child)) {
    const Estimate& input = estimate(child, context);
    return after_work(input, input.rows * sorting_cost(input.rows));
  };
  GRAFT_CASE((partition, child), Window(partition, _, _, child)) {
    // Only a filter on a partition key gets below it.
    Estimate result = estimate(child, context);
    const ColumnSet keys = references(partition);
    const double cost = result.rows * sorting_cost(result.rows);
    for (auto& [id, column] : result.columns) {
      column.avoidable_cost = keys.contains(id) ? column.avoidable_cost + cost : 0;
    }
    return result;
  };
  GRAFT_CASE((output, inputs), Union(output, inputs)) {
    return estimate_union(output, inputs, context.get<Estimator>());
  };
}

}  // namespace graft::planner
