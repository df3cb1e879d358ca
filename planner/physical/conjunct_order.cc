#include "graft/planner/physical/conjunct_order.h"

#include "graft/algebra/algebra.h"
#include "graft/planner/cost/costs.h"

namespace graft::planner {
namespace {

// Conjuncts that stay together, as the two ends of a range do.
struct Step {
  Exprs tests{};
  double cost = 0;
  double share = 1;

  // What it costs to drop a row.
  double rank() const { return cost / std::max(1 - share, 1e-6); }
};

std::vector<Step> steps_of(const Exprs& tests) {
  std::vector<Step> steps;
  absl::flat_hash_map<ColumnId, size_t> step_of_column;
  for (const Expr& test : tests) {
    const auto* bound = test.as(Comparison);
    const auto* column = bound && bound->right.is(Literal) ? bound->left.as(Attribute) : nullptr;
    const size_t index =
        column ? step_of_column.try_emplace(column->id, steps.size()).first->second : steps.size();
    if (index == steps.size()) steps.emplace_back();
    steps[index].tests.push_back(test);
    steps[index].cost += expression_cost(test);
  }
  return steps;
}

}  // namespace

Conjuncts::Conjuncts(const Expr& condition) {
  bool in_order = false;
  for (Expr& test : conjuncts(condition)) {
    in_order |= !deterministic(test);
    (in_order || can_fail(test) ? pinned : movable).push_back(std::move(test));
  }
}

Candidate filter_in_best_order(const Conjuncts& tests, const Plan& input, Physical planned,
                               double rows, Estimator& estimator) {
  std::vector<Step> steps = steps_of(tests.movable);
  if (steps.size() > 1) {
    for (Step& step : steps) step.share = estimator.selectivity(step.tests, input);
    std::ranges::stable_sort(steps, {}, &Step::rank);
  }
  steps.push_back({tests.pinned, expression_cost(tests.pinned)});

  Exprs ordered;
  double cost = 0;
  for (const Step& step : steps) {
    ordered.insert(ordered.end(), step.tests.begin(), step.tests.end());
    cost += rows * step.cost;
    rows *= step.share;
  }
  if (ordered.empty()) return {std::move(planned)};
  return {FilterExec(conjunction(ordered), std::move(planned)), cost};
}

}  // namespace graft::planner
