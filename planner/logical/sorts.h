#pragma once

#include "graft/algebra/plans/plan.h"

namespace graft::optimizer {

// The same rows in any order.
Plan unsorted(const Plan& plan);

}  // namespace graft::optimizer
