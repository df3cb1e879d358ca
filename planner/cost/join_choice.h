#pragma once

// Which side of a join builds. The search for a join order and the strategy for joins both ask
// here, so they agree.

#include "graft/algebra/interfaces/cost_model.h"
#include "graft/algebra/plans/hints.h"
#include "graft/planner/cost/join_model.h"

namespace graft::planner {

JoinHint hint_of(const Plan& side);
inline bool asks_to_build(JoinHint hint) {
  return hint == JoinHint::broadcast || hint == JoinHint::shuffle_hash;
}

// Of the hints on a join's two sides, those that it follows.
std::array<JoinHint, 2> followed_hints(JoinType type, std::array<JoinHint, 2> hints);

struct JoinChoice {
  JoinCost parts;  // by the built-in model
  double cost;     // by the one in use
};

// The cheaper side, unless a followed hint names just one. `costs` is a plugin's, or null.
JoinChoice choose_build_side(const JoinInputs& inputs, const JoinModel& model, double result_rows,
                             std::array<JoinHint, 2> followed, const CostModel* costs);

}  // namespace graft::planner
