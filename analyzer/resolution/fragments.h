#pragma once

#include "graft/algebra/plans/fragment.h"
#include "graft/analyzer/resolution/names.h"

namespace graft::analyzer {

Fragment to_fragment(const NamedPlan& resolved);
Rule ResolveFragments();

}  // namespace graft::analyzer
