#pragma once

#include "graft/algebra/interfaces/strategy.h"

namespace graft::planner {

// A filter's conjuncts, by whether they may run earlier than they were written.
struct Conjuncts {
  explicit Conjuncts(const Expr& condition);

  Exprs movable;  // they cannot fail, and no non-deterministic one comes before them
  Exprs pinned;   // the others, in order
};

// A filter of `input` that runs the cheap and selective conjuncts first. `planned` runs `input`,
// and gives so many rows. With no conjuncts, it is `planned` itself.
Candidate filter_in_best_order(const Conjuncts& tests, const Plan& input, Physical planned,
                               double rows, Estimator& estimator);

}  // namespace graft::planner
