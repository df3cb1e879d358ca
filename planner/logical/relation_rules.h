#pragma once

// The optimizer's rules on generators, maps and WITH. batches.cc puts them in order.

#include "graft/rules/rule.h"

namespace graft::optimizer {

Rule InlineLateralGenerators();
Rule HoistMapReads();
Rule InlineSharedQueries();
Rule NarrowSharedQueries();
Rule ShareInvariants();

}  // namespace graft::optimizer
