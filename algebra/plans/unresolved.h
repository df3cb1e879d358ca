#pragma once

// Plans as the parser and the DataFrame API give them. They mix freely with the nodes of logical.h,
// whose expressions may then be unresolved too: WHERE is a plain Filter. None is left after
// analysis.

#include <string>
#include <vector>

#include "graft/algebra/expressions/unresolved.h"
#include "graft/algebra/interfaces/catalog.h"
#include "graft/algebra/plans/logical.h"

namespace graft {

using ColumnNames = std::vector<std::string>;

// A table, a view, or a definition of an enclosing With.
GRAFT_NODE(UnresolvedRelation, Plan, (TableName, name));
GRAFT_BEHAVIOUR(UnresolvedRelation);
GRAFT_SHOW(UnresolvedRelation);

GRAFT_NODE(UnresolvedTableFunction, Plan, (std::string, name), (Exprs, arguments));
GRAFT_BEHAVIOUR(UnresolvedTableFunction);
GRAFT_SHOW(UnresolvedTableFunction);

// `rows` are Tuples.
GRAFT_NODE(UnresolvedValues, Plan, (Exprs, rows));
GRAFT_BEHAVIOUR(UnresolvedValues);
GRAFT_SHOW(UnresolvedValues);

// `child AS name(columns)`. Without `columns`, the child's keep their names.
GRAFT_NODE(SubqueryAlias, Plan, (TableName, name), (ColumnNames, columns), (Plan, child));
GRAFT_BEHAVIOUR(SubqueryAlias);
GRAFT_SHOW(SubqueryAlias);

// The clauses of a query that can see each other's names. All but `columns` are optional, and
// `order` holds SortOrders. It aggregates if it has `grouping`, `having` or an aggregate function.
GRAFT_NODE(Select, Plan, (bool, distinct), (Exprs, columns), (Exprs, grouping),
           (Maybe<Expr>, having), (Exprs, order), (Plan, child));
GRAFT_BEHAVIOUR(Select);
GRAFT_SHOW(Select);

// It has a `condition`, or `using_columns`, or is `natural`; else it pairs all rows.
GRAFT_NODE(UnresolvedJoin, Plan, (JoinType, type), (Plan, left), (Plan, right),
           (Maybe<Expr>, condition), (ColumnNames, using_columns), (bool, natural));
GRAFT_BEHAVIOUR(UnresolvedJoin);
GRAFT_SHOW(UnresolvedJoin);

// The right side of an UnresolvedJoin that may read the left side's columns.
GRAFT_NODE(Lateral, Plan, (Plan, child));
GRAFT_BEHAVIOUR(Lateral);

// Two inputs or more, taken from left to right.
GRAFT_FAMILY(SetOperation, Plan, (Plans, inputs));
GRAFT_BEHAVIOUR(SetOperation);
GRAFT_MEMBER(UnionAll, SetOperation);
GRAFT_MEMBER(UnionDistinct, SetOperation);
GRAFT_MEMBER(Intersect, SetOperation);
GRAFT_MEMBER(Except, SetOperation);

GRAFT_NODE(UnresolvedLimit, Plan, (Maybe<Expr>, count), (Maybe<Expr>, offset), (Plan, child));
GRAFT_BEHAVIOUR(UnresolvedLimit);
GRAFT_SHOW(UnresolvedLimit);

// `definitions` are SubqueryAliases, each visible to those after it and to `body`.
GRAFT_NODE(With, Plan, (bool, recursive), (Plans, definitions), (Plan, body));
GRAFT_BEHAVIOUR(With);
GRAFT_SHOW(With);

}  // namespace graft
