#pragma once

#include "graft/rules/rule.h"

namespace graft::planner {

Rule LimitWindowRanks();

}  // namespace graft::planner
