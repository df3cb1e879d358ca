#pragma once

// Resolved logical plans. No two nodes in a plan define the same column id.

#include <cstdint>
#include <optional>

#include "graft/algebra/plans/plan.h"
#include "graft/algebra/plans/relation_ref.h"

namespace graft {

// `output[i]` is column `ordinals[i]` of the relation.
GRAFT_NODE(Scan, Plan, (RelationRef, relation), (Ordinals, ordinals), (Attributes, output));
GRAFT_BEHAVIOUR(Scan);
GRAFT_SHOW(Scan);

// `rows` are Tuples that read no column. With none, it is the empty relation; a SELECT without FROM
// reads one empty Tuple.
GRAFT_NODE(Values, Plan, (Attributes, output), (Exprs, rows));
GRAFT_BEHAVIOUR(Values);
GRAFT_SHOW(Values);

// `columns` are named. An Attribute among them is one of the child's.
GRAFT_NODE(Project, Plan, (Exprs, columns), (Plan, child));
GRAFT_BEHAVIOUR(Project);
GRAFT_SHOW(Project);

// Takes the conjuncts in order, and drops a row at the first that is false or NULL.
GRAFT_NODE(Filter, Plan, (Expr, condition), (Plan, child));
GRAFT_BEHAVIOUR(Filter);
GRAFT_SHOW(Filter);

// Gives the keys, which are named, and then the aggregates: Aliases of expressions that read
// columns only inside AggregateCalls. With no keys, it gives exactly one row. DISTINCT has no
// aggregates.
GRAFT_NODE(Aggregate, Plan, (Exprs, keys), (Exprs, aggregates), (Plan, child));
GRAFT_BEHAVIOUR(Aggregate);
GRAFT_SHOW(Aggregate);

// `semi` and `anti` give the left columns alone. `single` is `left`, but a second match is an
// error.
GRAFT_ENUM(JoinType, inner, left, right, full, semi, anti, single);

// A cross join's condition is the literal true. The right side of a lateral join reads the left's
// columns as outer references, until it is unnested.
GRAFT_NODE(Join, Plan, (JoinType, type), (Plan, left), (Plan, right), (Expr, condition));
GRAFT_BEHAVIOUR(Join);
GRAFT_SHOW(Join);

// Each left row, with the Attribute `mark`: the three-valued OR of `test` over the right rows that
// meet `condition`. That is IN; for EXISTS, `test` is the literal true.
GRAFT_NODE(MarkJoin, Plan, (Plan, left), (Plan, right), (Expr, condition), (Expr, test),
           (Expr, mark));
GRAFT_BEHAVIOUR(MarkJoin);
GRAFT_SHOW(MarkJoin);

// `order` holds SortOrders.
GRAFT_NODE(Sort, Plan, (Exprs, order), (Plan, child));
GRAFT_BEHAVIOUR(Sort);
GRAFT_SHOW(Sort);

// Skips `offset` rows, then gives `count`, or all that are left.
GRAFT_NODE(Limit, Plan, (std::optional<uint64_t>, count), (uint64_t, offset), (Plan, child));
GRAFT_BEHAVIOUR(Limit);
GRAFT_SHOW(Limit);

// UNION ALL. It defines the columns of `output`, which each input has by position and type.
GRAFT_NODE(Union, Plan, (Attributes, output), (Plans, inputs));
GRAFT_BEHAVIOUR(Union);
GRAFT_SHOW(Union);

// For each row, one row for each Tuple in `projections`. It defines the columns of `output`.
GRAFT_NODE(Expand, Plan, (Attributes, output), (Exprs, projections), (Plan, child));
GRAFT_BEHAVIOUR(Expand);
GRAFT_SHOW(Expand);

// All of a relation's columns, with fresh ids.
Plan scan_of(RelationRef relation, Context& context);

}  // namespace graft
