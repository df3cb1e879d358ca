#pragma once

#include "graft/rules/rule.h"

namespace graft::optimizer {

Rule PushTopRows();
Rule DeferProjections();

}  // namespace graft::optimizer
