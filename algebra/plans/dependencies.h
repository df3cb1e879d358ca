#pragma once

#include "graft/algebra/plans/plan.h"

namespace graft {

// What is proven of a plan's rows: its keys, and which columns decide others.
class Dependencies {};

}  // namespace graft
