#pragma once

// Expressions as the parser and the DataFrame API give them. They mix freely with the operators,
// and none is left after analysis. Names ignore letter case.

#include <cstdint>
#include <string>
#include <vector>

#include "graft/algebra/expressions/expr.h"

namespace graft {

using NameParts = std::vector<std::string>;

// `a`, `t.a` or `t.a.field`: which part is which depends on the scope.
GRAFT_NODE(UnresolvedColumn, Expr, (NameParts, name));
GRAFT_SHOW(UnresolvedColumn);

// `*`, `t.*` or `record.*`, less the UnresolvedColumns in `except`.
GRAFT_NODE(Star, Expr, (NameParts, qualifier), (Exprs, except));
GRAFT_SHOW(Star);

// Names a result column, or a field in `struct(...)`.
GRAFT_NODE(UnresolvedAlias, Expr, (Expr, child), (std::string, name));
GRAFT_SHOW(UnresolvedAlias);

// `child.name`, on a struct, a map or an array of structs.
GRAFT_NODE(UnresolvedField, Expr, (Expr, child), (std::string, name));
GRAFT_SHOW(UnresolvedField);

// `name` is in lower case. Syntax that has no node of its own is a function too: "between", "[]".
GRAFT_NODE(UnresolvedFunction, Expr, (std::string, name), (Exprs, arguments), (bool, distinct),
           (Maybe<Expr>, filter));
GRAFT_SHOW(UnresolvedFunction);
Expr unresolved_call(std::string name, Exprs arguments);

// CASE [operand] WHEN tests[i] THEN results[i] ... [ELSE otherwise] END.
GRAFT_NODE(UnresolvedCase, Expr, (Maybe<Expr>, operand), (Exprs, tests), (Exprs, results),
           (Maybe<Expr>, otherwise));
GRAFT_SHOW(UnresolvedCase);

// In GROUP BY and ORDER BY: a result column by its position, from 1.
GRAFT_NODE(Ordinal, Expr, (int64_t, position));

// In GROUP BY. Each element is a Tuple of keys or, in GroupingSets, another of this family.
GRAFT_FAMILY(MultiGrouping, Expr, (Exprs, elements));
GRAFT_MEMBER(Rollup, MultiGrouping);
GRAFT_MEMBER(Cube, MultiGrouping);
GRAFT_MEMBER(GroupingSets, MultiGrouping);

// `GROUP BY keys GROUPING SETS (...)`: a key that is in none of the `sets` is NULL in every row.
GRAFT_NODE(ChosenSets, Expr, (Exprs, keys), (Expr, sets));

}  // namespace graft
