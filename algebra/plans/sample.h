#pragma once

#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/plan.h"

namespace graft {

// Keeps each row with the chance `fraction`. With a `seed`, it keeps the same rows whenever they
// come in the same partitions and order, on any number of threads.
GRAFT_NODE(TableSample, Plan, (double, fraction), (std::optional<int64_t>, seed), (Plan, child));
GRAFT_BEHAVIOUR(TableSample);

GRAFT_NODE(TableSampleExec, Physical, (double, fraction), (std::optional<int64_t>, seed),
           (Physical, child));

}  // namespace graft
