#pragma once

#include "graft/algebra/interfaces/kernel.h"

namespace graft::functions {

// The time of binding, as the result's type. Analysis puts the statement's time in place of every
// such call, so this serves only for the constants that analysis itself needs.
KernelPtr bind_current_time(const Binding& binding);

}  // namespace graft::functions
