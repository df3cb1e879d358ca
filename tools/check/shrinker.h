#pragma once

#include <absl/functional/function_ref.h>

#include "graft/tools/check/trial.h"

namespace graft::check {

// A trial for which `fails` still holds, and holds for none that is one step smaller.
Trial shrink(Trial trial, absl::FunctionRef<bool(const Trial&)> fails);

}  // namespace graft::check
