#pragma once

#include "graft/algebra/plans/plan.h"

namespace graft::optimizer {

// The columns of an outer join, for the rows of one side when none has a match.
Plan padded(const Plan& join, const Plan& side);

}  // namespace graft::optimizer
