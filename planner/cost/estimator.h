#pragma once

#include <absl/container/node_hash_map.h>

#include "graft/algebra/interfaces/strategy.h"
#include "graft/planner/cost/sampler.h"
#include "graft/rules/phase.h"

namespace graft::planner {

// Asks the planning phase's rules about each node once, children first.
class CachingEstimator final : public Estimator {
 public:
  CachingEstimator(const Phase& phase, Context& context) : phase_(phase), context_(context) {}

  const Estimate& of(const Plan& plan) override;
  double selectivity(const Exprs& conjuncts, const Plan& input) override;

  Sampler& sampler() { return sampler_; }

  // A physical plan shares the estimate of the logical node that it was chosen for.
  void note_choice(const Physical& chosen, const Plan& plan);
  const Estimate* of_chosen(const Physical& chosen);

 private:
  // Each holds its key alive.
  struct Known {
    Plan plan;
    Estimate estimate;
  };
  struct Choice {
    Physical chosen;
    Plan plan;
  };

  Estimate derive(const Plan& plan);

  const Phase& phase_;
  Context& context_;
  Sampler sampler_;
  absl::node_hash_map<const Node*, Known> known_;
  absl::flat_hash_map<const Node*, Choice> choices_;
};

// The estimates of the built-in nodes.
Rule EstimateNodes();

}  // namespace graft::planner
