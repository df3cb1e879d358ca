#pragma once

#include "graft/rules/rule.h"

namespace graft::optimizer {

Rule OrderFromLists();

}  // namespace graft::optimizer
