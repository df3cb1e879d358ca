#pragma once

#include "graft/rules/rule.h"

namespace graft::planner {

// The strategies for generators, samples, and shared and recursive queries.
Rule PlanTableOperators();

}  // namespace graft::planner
