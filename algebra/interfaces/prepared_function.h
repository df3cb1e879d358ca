#pragma once

// Functions whose signature needs more than their arguments' types and literals: the value of a
// constant expression, a type that a string spells, or the names of columns, which rules change.

#include <functional>
#include <string>

#include "graft/algebra/interfaces/kernel.h"

namespace graft {

// Rewrites the arguments once, when a call is first made, so that Literals hold all of that.
using Prepare = std::function<Exprs(const Arguments&, Context&)>;

void define_prepared_function(Module& module, Names names, const Prepare& prepare,
                              const Resolve& resolve, const BindKernel& bind);

// The arguments as `function` wants them. Any other kind of function takes them as they are.
Exprs prepared_arguments(const Function& function, Exprs arguments, Context& context);

// A Literal, if the expression needs no row.
Expr folded(const Expr& expr, Context& context);

}  // namespace graft
