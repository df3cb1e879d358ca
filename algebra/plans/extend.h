#pragma once

#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/plan.h"

namespace graft {

// The child's columns and then `columns`: Aliases, each of which may read those before it. It
// stands for a long stack of projections, whose size would be the square of its own.
GRAFT_NODE(Extend, Plan, (Exprs, columns), (Plan, child));
GRAFT_BEHAVIOUR(Extend);

GRAFT_NODE(ExtendExec, Physical, (Exprs, columns), (Physical, child));
GRAFT_BEHAVIOUR(ExtendExec);

}  // namespace graft
