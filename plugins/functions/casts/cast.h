#pragma once

#include "graft/algebra/interfaces/kernel.h"

namespace graft::functions {

// From the type of the one argument to the binding's result, for any pair that can_cast() allows.
KernelPtr bind_cast(const Binding& binding);

// Its parts. The first is for a string or binary on either side, the second for the other scalars.
KernelPtr bind_text_cast(const Binding& binding);
KernelPtr bind_number_cast(const Binding& binding);

}  // namespace graft::functions
