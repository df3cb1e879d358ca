#pragma once

// How logical nodes become physical ones. A strategy is a rule in the planning phase's "Strategies"
// batch. Each case that matches a node offers one way to run it, and the cheapest is taken:
//
//   GRAFT_RULE_TO(PlanSample, Candidate) {
//     GRAFT_CASE((share, child), Sample(share, child)) {
//       return Candidate{SampleExec(share, PlanLater(child)), 2 * estimate(child, context).rows};
//     };
//   }
//   GRAFT_PLUGIN(module) { module.rule(PlanSample(), inside("Strategies")); }
//
// Estimates come from rules too. One that returns std::optional<Estimate>, placed before
// "EstimateNodes", speaks for the nodes that it matches.

#include <absl/container/flat_hash_map.h>

#include <optional>

#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/plan.h"
#include "graft/trees/context.h"

namespace graft {

// Stands for the cheapest way to run `plan`, which need not be a child of the matched node.
GRAFT_NODE(PlanLater, Physical, (Plan, plan));
inline GRAFT_BEHAVIOUR(PlanLater) { facts.output = output_of(node->plan); }

struct Candidate {
  Physical plan;    // gives the logical node's columns, in their order
  double cost = 0;  // in nanoseconds on one core, without that of its PlanLaters

  explicit operator bool() const { return static_cast<bool>(plan); }
};

namespace planner {
class SampledColumn;
}

struct ColumnEstimate {
  // Of a number as it is, and of a date or timestamp in days.
  struct Range {
    double min = 0;
    double max = 0;
    bool rough = false;  // where most values lie, not all
    double step = 0;     // between neighbouring values of the type
  };

  double distinct = 1;
  // How many values the distinct ones are drawn from: filters on other columns do not lower it.
  double domain = 1;
  bool guessed = true;  // nobody counted, so these two are only upper bounds
  std::optional<Range> range{};
  double null_share = 0;
  // Columns from one table have no more combinations than it has rows. 0 is no table.
  ColumnId table = 0;
  double table_rows = 1;
  // The table's column whose sample shows the built-in rules how these values are spread.
  const planner::SampledColumn* source = nullptr;
  // The nanoseconds spent up to here that a join filter on this column would save by dropping all.
  double avoidable_cost = 0;
};

// A guess at what a logical node gives. No answer depends on it.
struct Estimate {
  double rows = 1;
  absl::flat_hash_map<ColumnId, ColumnEstimate> columns{};  // any may be missing
};

// In the context of strategies. It remembers what it has worked out.
class Estimator {
 public:
  // At least one row. The reference is good until the plan is chosen.
  virtual const Estimate& of(const Plan& plan) = 0;
  // The share of the rows of `input` for which all of `conjuncts` are true.
  virtual double selectivity(const Exprs& conjuncts, const Plan& input) = 0;

 protected:
  ~Estimator() = default;
};

inline const Estimate& estimate(const Plan& plan, Context& context) {
  return context.get<Estimator>().of(plan);
}

}  // namespace graft
