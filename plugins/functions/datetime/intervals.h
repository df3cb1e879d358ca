#pragma once

// The operators on calendar intervals.

#include <optional>

#include "graft/plugins/functions/numbers/operators.h"

namespace graft::functions {

// One of the operands is a calendar interval.
std::optional<Signature> resolve_calendar_arithmetic(Operator op, DataType left, DataType right);
KernelPtr bind_calendar_arithmetic(Operator op, const Binding& binding);

}  // namespace graft::functions
