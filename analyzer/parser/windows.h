#pragma once

#include "graft/algebra/expressions/unresolved.h"
#include "graft/analyzer/parser/grammar.h"

namespace graft::parser {

// `call` with the OVER that comes next. Absent if none does.
Expr window_call(Tokens& in, const UnresolvedFunctionNode& call, bool ignore_nulls);

// Reads a WINDOW clause if one comes next, and puts its definitions in place of their names.
Plan with_named_windows(Tokens& in, Plan plan);

// Reads the ASC or DESC and the NULLS FIRST or LAST that may follow a sort key.
Expr sort_order(Tokens& in, Expr value);

}  // namespace graft::parser
