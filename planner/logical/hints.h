#pragma once

#include "graft/rules/rule.h"

namespace graft::optimizer {

Rule PlaceHints();

}  // namespace graft::optimizer
