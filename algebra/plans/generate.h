#pragma once

// The nodes that run generators (see interfaces/generator.h).

#include "graft/algebra/expressions/call.h"
#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/plan.h"

namespace graft {

// As a Call of the Generator, but never folded: its rows are no value, and may be many.
GRAFT_NODE(GeneratorCall, Expr, (FunctionRef, function), (Exprs, arguments));
GRAFT_BEHAVIOUR(GeneratorCall);
GRAFT_SHOW(GeneratorCall);

// Each row of the child, with each row that the GeneratorCall gives for it. It defines the columns
// of `output`, which follow the child's. If `outer`, a row that gets none is kept, with NULLs.
GRAFT_NODE(Generate, Plan, (Expr, generator), (bool, outer), (Attributes, output), (Plan, child));
GRAFT_BEHAVIOUR(Generate);
GRAFT_SHOW(Generate);

// Gives `kept`, which are Attributes of the child, and then `output`.
GRAFT_NODE(GenerateExec, Physical, (Expr, generator), (bool, outer), (Exprs, kept),
           (Attributes, output), (Physical, child));
GRAFT_BEHAVIOUR(GenerateExec);
GRAFT_SHOW(GenerateExec);

// The columns that a resolved GeneratorCall gives.
Schema generated_schema(const Expr& generator);
// Whether `generator` is one, and `output` can hold its columns.
bool generates(const Expr& generator, const Attributes& output);

}  // namespace graft
