#pragma once

// More of the parser's nodes (see unresolved.h): those that reshape a table.

#include "graft/algebra/plans/unresolved.h"

namespace graft {

// `explode(m) AS (k, v)`, in a SELECT list.
GRAFT_NODE(MultiAlias, Expr, (Expr, child), (ColumnNames, names));

// `name => value`, as an argument of an UnresolvedFunction or an UnresolvedTableFunction.
GRAFT_NODE(NamedArgument, Expr, (std::string, name), (Expr, value));
inline GRAFT_BEHAVIOUR(NamedArgument) { facts.type = type_of(node->value); }
inline GRAFT_SHOW(NamedArgument) { out << node->name << " => " << node->value; }

// `child LATERAL VIEW [OUTER] generator table AS columns`. The names may be left out.
GRAFT_NODE(LateralView, Plan, (Expr, generator), (bool, outer), (TableName, table),
           (ColumnNames, columns), (Plan, child));
inline GRAFT_BEHAVIOUR(LateralView) { facts.resolved = false; }

// `child PIVOT (aggregates FOR key IN (values))`. Aggregates and values may be UnresolvedAliases.
GRAFT_NODE(Pivot, Plan, (Exprs, aggregates), (Expr, key), (Exprs, values), (Plan, child));
inline GRAFT_BEHAVIOUR(Pivot) { facts.resolved = false; }

// `child UNPIVOT ((value_names) FOR label_name IN (groups))`. Each group is an UnresolvedAlias,
// which gives its label, of a Tuple of columns.
GRAFT_NODE(Unpivot, Plan, (ColumnNames, value_names), (std::string, label_name), (Exprs, groups),
           (bool, keeps_nulls), (Plan, child));
inline GRAFT_BEHAVIOUR(Unpivot) { facts.resolved = false; }

// `MAX RECURSION LEVEL levels`, around the query of a With's definition.
GRAFT_NODE(LevelLimit, Plan, (uint64_t, levels), (Plan, child));
inline GRAFT_BEHAVIOUR(LevelLimit) { facts.resolved = false; }

}  // namespace graft
