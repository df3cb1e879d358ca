#pragma once

#include "graft/algebra/interfaces/kernel.h"

namespace graft::functions {

// date_format(timestamp, pattern), which is also what to_char does for a date or a timestamp.
Signature resolve_date_format(const Arguments& arguments);
KernelPtr bind_date_format(const Binding& binding);

}  // namespace graft::functions
