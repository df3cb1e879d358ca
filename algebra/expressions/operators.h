#pragma once

// The expressions that rules match on. Each is resolved only once the analyzer has given its
// operands the types named here.

#include <cstdint>

#include "graft/algebra/data/value.h"
#include "graft/algebra/expressions/expr.h"

namespace graft {

GRAFT_NODE(Literal, Expr, (Value, value));
GRAFT_BEHAVIOUR(Literal);
GRAFT_SHOW(Literal);

// On two numbers of one type, or two decimals of any precisions. Divide takes doubles or decimals,
// and IntegralDivide bigints or decimals. Arithmetic on dates and intervals is a Call of the same
// function: "+", "-", "*", "/", "div", "%".
GRAFT_FAMILY(Arithmetic, Expr, (Expr, left), (Expr, right));
GRAFT_BEHAVIOUR(Arithmetic);
GRAFT_SHOW(Arithmetic);
GRAFT_MEMBER(Add, Arithmetic);
GRAFT_MEMBER(Subtract, Arithmetic);
GRAFT_MEMBER(Multiply, Arithmetic);
GRAFT_MEMBER(Divide, Arithmetic);
GRAFT_MEMBER(IntegralDivide, Arithmetic);
GRAFT_MEMBER(Remainder, Arithmetic);

// Of a number or an interval. The function is "negative".
GRAFT_NODE(Negate, Expr, (Expr, child));
GRAFT_BEHAVIOUR(Negate);
GRAFT_SHOW(Negate);

// On two values of one orderable type. `a <> b` is Not(EqualTo(a, b)). The functions are "=", "<",
// "<=", ">" and ">="; each tier builds EqualNullSafe from "=".
GRAFT_FAMILY(Comparison, Expr, (Expr, left), (Expr, right));
GRAFT_BEHAVIOUR(Comparison);
GRAFT_SHOW(Comparison);
GRAFT_MEMBER(EqualTo, Comparison);
GRAFT_MEMBER(EqualNullSafe, Comparison);
GRAFT_MEMBER(LessThan, Comparison);
GRAFT_MEMBER(LessThanOrEqual, Comparison);
GRAFT_MEMBER(GreaterThan, Comparison);
GRAFT_MEMBER(GreaterThanOrEqual, Comparison);

// The right side is not evaluated for a row that the left side decides.
GRAFT_FAMILY(Connective, Expr, (Expr, left), (Expr, right));
GRAFT_BEHAVIOUR(Connective);
GRAFT_SHOW(Connective);
GRAFT_MEMBER(And, Connective);
GRAFT_MEMBER(Or, Connective);

// The function is "not".
GRAFT_NODE(Not, Expr, (Expr, child));
GRAFT_BEHAVIOUR(Not);
GRAFT_SHOW(Not);

GRAFT_FAMILY(NullTest, Expr, (Expr, child));
GRAFT_BEHAVIOUR(NullTest);
GRAFT_SHOW(NullTest);
GRAFT_MEMBER(IsNull, NullTest);
GRAFT_MEMBER(IsNotNull, NullTest);

// All of one orderable type.
GRAFT_NODE(In, Expr, (Expr, value), (Exprs, candidates));
GRAFT_BEHAVIOUR(In);
GRAFT_SHOW(In);

// `escape` is a Literal of one character. The function is "like".
GRAFT_NODE(Like, Expr, (Expr, text), (Expr, pattern), (Expr, escape));
GRAFT_BEHAVIOUR(Like);
GRAFT_SHOW(Like);

// The functions are "startswith", "endswith" and "contains".
GRAFT_FAMILY(StringTest, Expr, (Expr, text), (Expr, part));
GRAFT_BEHAVIOUR(StringTest);
GRAFT_SHOW(StringTest);
GRAFT_MEMBER(StartsWith, StringTest);
GRAFT_MEMBER(EndsWith, StringTest);
GRAFT_MEMBER(Contains, StringTest);

// Resolved if can_cast(). The functions are "cast" and "try_cast".
GRAFT_FAMILY(Conversion, Expr, (Expr, child), (DataType, type));
GRAFT_BEHAVIOUR(Conversion);
GRAFT_SHOW(Conversion);
GRAFT_MEMBER(Cast, Conversion);
GRAFT_MEMBER(TryCast, Conversion);

// `branches` are Whens. Their results and `otherwise`, which is never absent, have one type. A row
// evaluates only the conditions up to its branch, and that branch's result.
GRAFT_NODE(When, Expr, (Expr, condition), (Expr, result));
GRAFT_BEHAVIOUR(When);
GRAFT_SHOW(When);
GRAFT_NODE(CaseWhen, Expr, (Exprs, branches), (Expr, otherwise));
GRAFT_BEHAVIOUR(CaseWhen);
GRAFT_SHOW(CaseWhen);

// All of one type. A row evaluates them only up to the first that is not NULL.
GRAFT_NODE(Coalesce, Expr, (Exprs, values));
GRAFT_BEHAVIOUR(Coalesce);
GRAFT_SHOW(Coalesce);

// The error of an expression that a rewrite has moved ahead of its guard must not be raised: this
// is true for the rows where `condition` fails. For the others it is `condition`, or else true, so
// the original has to be tested again further up.
GRAFT_NODE(PassOnError, Expr, (Expr, condition));
GRAFT_BEHAVIOUR(PassOnError);

GRAFT_NODE(GetField, Expr, (Expr, child), (uint32_t, index));
GRAFT_BEHAVIOUR(GetField);
GRAFT_SHOW(GetField);

// Not values, but parts of plans: a sort key, and a row of Values or Expand (typed as void).
GRAFT_NODE(SortOrder, Expr, (Expr, child), (bool, ascending), (bool, nulls_first));
GRAFT_BEHAVIOUR(SortOrder);
GRAFT_SHOW(SortOrder);
GRAFT_NODE(Tuple, Expr, (Exprs, values));
GRAFT_BEHAVIOUR(Tuple);
GRAFT_SHOW(Tuple);

}  // namespace graft
