#pragma once

// WITH queries that stand in the plan once, however often they are read. Where each of a chain
// reads the one before it twice, a copy at every use, as Shared has, would double at every link.

#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/plan.h"

namespace graft {

// The rows of `body`. It and the later definitions read a definition by the id at its position.
// A definition is self-contained, and runs when it is first read.
GRAFT_NODE(Keep, Plan, (std::vector<uint32_t>, ids), (Plans, definitions), (Plan, body));
GRAFT_BEHAVIOUR(Keep);

GRAFT_NODE(KeepExec, Physical, (std::vector<uint32_t>, ids), (Physicals, definitions),
           (Physical, body));
GRAFT_BEHAVIOUR(KeepExec);

// The rows of a definition of a Keep above, with all its columns.
GRAFT_NODE(Kept, Plan, (uint32_t, id), (Attributes, output));
GRAFT_BEHAVIOUR(Kept);

GRAFT_NODE(KeptExec, Physical, (uint32_t, id), (Attributes, output));
GRAFT_BEHAVIOUR(KeptExec);

}  // namespace graft
