#pragma once

#include "graft/algebra/expressions/expr.h"

namespace graft::analyzer {

// The arguments of a call with each NamedArgument in its parameter's position, and the defaults of
// the parameters that are left out. If none is named, they stay as they are.
Exprs in_positions(std::string_view function, const Exprs& arguments, Context& context);

}  // namespace graft::analyzer
