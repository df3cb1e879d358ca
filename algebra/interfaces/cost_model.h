#pragma once

// The figures that the planner goes by, as a plugin can replace them (docs/joins.md):
//
//   module.provide("mine", std::make_shared<MyCosts>());
//   SET graft.planner.costModel = mine;
//
// Each function gets the built-in figure, to keep, scale or ignore. No answer depends on them.

#include "graft/algebra/interfaces/strategy.h"
#include "graft/algebra/plans/logical.h"
#include "graft/rules/module.h"

namespace graft {

// Chosen by graft.planner.estimator.
class CardinalityEstimator : public Extension {
 public:
  static constexpr auto category = "estimator";

  // Asked once about each logical node, children first, and about each set of inputs that the
  // search for a join order tries. `estimate(child, context)` gives what it said of a child.
  virtual Estimate estimate_node(const Plan& plan, Estimate built_in, Context& context) const = 0;
};

// One way to run a join.
struct JoinFigures {
  JoinType type = JoinType::inner;
  bool has_keys = true;  // else it is a nested loop
  double build_rows = 0;
  double probe_rows = 0;
  double result_rows = 0;
  double build_width = 0;  // bytes in a row
};

// Chosen by graft.planner.costModel. Costs add up, and leave out those of an operator's inputs.
class CostModel : public Extension {
 public:
  static constexpr auto category = "cost_model";

  // Decides the order of joins and their build sides.
  virtual double join_cost(const JoinFigures& join, double built_in) const = 0;
  // Decides among whatever else the strategies offer for `plan`, a plugin's own joins included.
  virtual double candidate_cost(const Plan& /*plan*/, const Candidate& candidate,
                                Context& /*context*/) const {
    return candidate.cost;
  }
};

}  // namespace graft
