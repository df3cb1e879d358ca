#pragma once

// What rules often do with expressions.

#include <absl/container/flat_hash_map.h>

#include "graft/algebra/expressions/attribute.h"
#include "graft/algebra/expressions/expr.h"

namespace graft {

// The columns that an expression reads, the outer references of its subqueries included.
ColumnSet references(const Expr& expr);
ColumnSet references(const Exprs& exprs);

// The operands of nested Ands, left to right; none for the literal true. And the way back.
Exprs conjuncts(const Expr& condition);
Expr conjunction(const Exprs& conjuncts);
// The same for Or and false.
Exprs disjuncts(const Expr& condition);
Expr disjunction(const Exprs& disjuncts);

bool has_subquery(const Tree& tree);
// `expr` itself if it has that type already.
Expr cast_to(Expr expr, DataType type);
// The same comparison with its sides exchanged: `a < b` gives `b > a`.
Expr mirrored(const Expr& comparison);

// Replaces columns with expressions, inside subqueries too.
using Substitution = absl::flat_hash_map<ColumnId, Expr>;
Expr substitute(const Expr& expr, const Substitution& replacements);
// What each Alias in a list stands for.
Substitution aliases_in(const Exprs& named);

// Makes an expression ready to run on batches with these columns: Attributes become InputColumns,
// and Aliases go.
Expr bind_columns(const Expr& expr, const Attributes& input);
Exprs bind_columns(const Exprs& exprs, const Attributes& input);

}  // namespace graft
