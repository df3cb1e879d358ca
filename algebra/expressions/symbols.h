#pragma once

#include <string_view>

#include "graft/algebra/expressions/operators.h"

namespace graft {

// How SQL writes a built-in operator, and so the name of its function if it has one. Empty for a
// plugin's member of a family.
std::string_view symbol_of(const Expr& node);

}  // namespace graft
