#pragma once

#include <absl/functional/function_ref.h>

#include <string>

#include "graft/session/result.h"

namespace graft {

// A result as a table for people. `after_row` may print and clear `out`, to keep it small.
void append_table(const Result& result, std::string& out, absl::FunctionRef<void()> after_row);

}  // namespace graft
