#pragma once

#include "graft/algebra/plans/plan.h"

namespace graft {

// The plan over relations that claim no keys, so that what is made of it holds for other rows too.
Plan without_keys(const Plan& plan);

}  // namespace graft
