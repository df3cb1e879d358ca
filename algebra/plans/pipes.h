#pragma once

// More of the parser's nodes (see unresolved.h): what follows `|>`, where that is no plain clause.
// Columns that pass through keep the names of their tables.

#include "graft/algebra/plans/unresolved.h"

namespace graft {

GRAFT_NODE(PipeSelect, Plan, (bool, distinct), (Exprs, columns), (Plan, child));
inline GRAFT_BEHAVIOUR(PipeSelect) { facts.resolved = false; }

GRAFT_NODE(PipeExtend, Plan, (Exprs, columns), (Plan, child));
inline GRAFT_BEHAVIOUR(PipeExtend) { facts.resolved = false; }

GRAFT_NODE(PipeSet, Plan, (std::string, name), (Expr, value), (Plan, child));
inline GRAFT_BEHAVIOUR(PipeSet) { facts.resolved = false; }

// `columns` are UnresolvedColumns.
GRAFT_NODE(PipeDrop, Plan, (Exprs, columns), (Plan, child));
inline GRAFT_BEHAVIOUR(PipeDrop) { facts.resolved = false; }

// `order` holds SortOrders.
GRAFT_NODE(PipeOrder, Plan, (Exprs, order), (Plan, child));
inline GRAFT_BEHAVIOUR(PipeOrder) { facts.resolved = false; }

// Gives the keys, and then the aggregates. An Ordinal among the keys is a column of `child`.
GRAFT_NODE(PipeAggregate, Plan, (Exprs, keys), (Exprs, aggregates), (Plan, child));
inline GRAFT_BEHAVIOUR(PipeAggregate) { facts.resolved = false; }

// A key of DISTRIBUTE BY, in the place of a sort key: it is checked, and orders nothing.
GRAFT_NODE(DistributionKey, Expr, (Expr, key));

}  // namespace graft
