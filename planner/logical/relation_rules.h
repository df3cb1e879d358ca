#pragma once

// The optimizer's rules on generators, maps and shared work. batches.cc puts them in order.

#include "graft/rules/rule.h"

namespace graft::optimizer {

Rule InlineLateralGenerators();
Rule HoistMapReads();
Rule InlineSharedQueries();
Rule SplitSharedQueries();
Rule NarrowSharedQueries();
Rule ShareInvariants();
Rule ShareSubplans();
Rule ShareSubexpressions();

}  // namespace graft::optimizer
