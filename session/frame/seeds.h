#pragma once

#include "graft/algebra/plans/plan.h"

namespace graft::frames {

// Gives a seed to whatever draws at random and has none. As in Spark, a frame then has the same
// rows in every action, and wherever it is used.
Plan with_seeds(const Plan& plan);

}  // namespace graft::frames
