#pragma once

#include "graft/rules/rule.h"

namespace graft::analyzer {

Rule ResolveHints();

}  // namespace graft::analyzer
