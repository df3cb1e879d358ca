#pragma once

#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/plan.h"
#include "graft/runtime/cache/cached_table.h"

namespace graft::cache {

// Of a query that is not volatile. A node or an aggregate that is not known to repeat does not.
Repeatable repeatability(const Plan& optimized, const Physical& physical);

}  // namespace graft::cache
