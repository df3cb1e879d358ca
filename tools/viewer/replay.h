#pragma once

#include <vector>

#include "graft/session/trace/trace.h"

namespace graft::viewer {

struct Step {
  Tree before;
  Tree after;
};

// The whole tree around each firing. A trace has it only before and after a pass, and not at all
// for an answer on demand, whose step is the node that was asked about. The firings of a
// very large pass all have that pass as their step.
std::vector<Step> replay(const Trace& trace);

}  // namespace graft::viewer
