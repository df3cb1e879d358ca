#pragma once

// The productions that the parser's files share. Each takes its tokens or throws, and gives every
// node an origin.

#include <cstddef>
#include <optional>

#include "graft/algebra/data/value.h"
#include "graft/algebra/plans/statement.h"
#include "graft/algebra/plans/unresolved.h"
#include "graft/analyzer/parser/tokens.h"

namespace graft::parser {

// statements.cc
Statement statement(Tokens& in);

// queries.cc
Plan query(Tokens& in);
// Whether a query starts here, rather than an expression or a join in parentheses.
bool at_query(const Tokens& in, size_t ahead = 0);
// Whether the next word starts a clause, and so is no alias.
bool at_clause(const Tokens& in);
// The definitions after WITH, around a body that is still absent.
Ref<WithKind> with_clause(Tokens& in);
Plan query_primary(Tokens& in);
// In GROUP BY and ORDER BY, a whole number is a position.
Expr as_position(Expr key);
// The SortOrders of ORDER BY, SORT BY, CLUSTER BY or DISTRIBUTE BY, if one comes next.
Exprs ordering(Tokens& in);
// LIMIT and OFFSET, if they come next.
Plan limited(Tokens& in, Plan plan);

// pipes.cc
Plan pipe_operator(Tokens& in, Plan input);

// relations.cc
// Absent if no join comes next.
Plan one_join(Tokens& in, const Plan& left);
Plan from_clause(Tokens& in);
Plan inline_table(Tokens& in);

// expressions.cc
Expr expression(Tokens& in);
// An expression with no AND, OR, NOT, IN and the like at its top.
Expr value_expression(Tokens& in);
// An expression with an optional alias.
Expr named_expression(Tokens& in);

// parameters.cc
bool at_parameter(const Tokens& in);
Value parameter(Tokens& in);
NameParts identifier_clause(Tokens& in);

// primaries.cc
Expr primary(Tokens& in);

// calls.cc
Expr function_call(Tokens& in);
// An expression, or `name => expression`.
Expr argument(Tokens& in);

// ordered_calls.cc. For every call, after its `)`.
void within_group(Tokens& in, UnresolvedFunctionNode& call);

// literals.cc, intervals.cc. They give nothing, and take nothing, if none comes next.
std::optional<Value> literal(Tokens& in);
std::optional<Value> interval_literal(Tokens& in);
// `DATE 'today'` and its like, as a cast, so that a view reads it anew at each use.
Expr moment_literal(Tokens& in);
// `DAY`, `DAY TO SECOND`, or nothing for a calendar interval.
DataType interval_type(Tokens& in);

// types.cc
DataType data_type(Tokens& in);
Field column_definition(Tokens& in);

}  // namespace graft::parser
