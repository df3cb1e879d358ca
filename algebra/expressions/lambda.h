#pragma once

// Lambdas, and the calls that take them.
//
// A resolved lambda is closed: its body reads its own parameters and its call's captures, both by
// position, and no column. What it needs from outside is an ordinary child of the call, so rules
// move, copy and compare such a call like any other, and no variable can be captured by mistake. A
// Lambda is a tree of its own type, so a walk that starts at an expression stays out of its body.

#include <cstdint>
#include <string>
#include <vector>

#include "graft/algebra/expressions/call.h"

namespace graft {

// `(x, y) -> body`, as parsed.
GRAFT_NODE(UnresolvedLambda, Expr, (std::vector<std::string>, parameters), (Expr, body));
GRAFT_SHOW(UnresolvedLambda);

GRAFT_FAMILY(LambdaVariable, Expr, (uint32_t, index), (DataType, type));
GRAFT_BEHAVIOUR(LambdaVariable);
GRAFT_SHOW(LambdaVariable);
GRAFT_MEMBER(LambdaParameter, LambdaVariable);  // prints as $0
GRAFT_MEMBER(LambdaCapture, LambdaVariable);    // prints as @0

GRAFT_TREE(Lambda);
using Lambdas = std::vector<Lambda>;
GRAFT_NODE(Closure, Lambda, (uint32_t, arity), (Expr, body));
GRAFT_SHOW(Closure);

//   transform(a, x -> x + k)   is   transform(a#1, ($0) -> ($0 + @0) WITH k#2)
// The captures are evaluated once for each row, and shared by the lambdas.
GRAFT_NODE(HigherOrderCall, Expr, (FunctionRef, function), (Exprs, values), (Lambdas, lambdas),
           (Exprs, captures));
GRAFT_BEHAVIOUR(HigherOrderCall);
GRAFT_SHOW(HigherOrderCall);

// The values, then the bodies: what the function's signature describes.
Exprs arguments_of(const HigherOrderCallNode& call);

}  // namespace graft
