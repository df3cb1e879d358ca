#pragma once

// Window functions: the call, the logical node and the physical one.

#include "graft/algebra/expressions/call.h"
#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/plan.h"

namespace graft {

GRAFT_ENUM(FrameUnit, rows, range);

// The edge of a RANGE frame that lies at the current row's first or last peer.
GRAFT_NODE(CurrentRow, Expr);
GRAFT_BEHAVIOUR(CurrentRow);
GRAFT_SHOW(CurrentRow);

// A WindowFunction or an AggregateFunction, over the rows from `start` to `end`. An absent edge is
// the partition's. In `rows`, an edge is an INT that counts from the current row. In `range`, it is
// CurrentRow, or the value of the one sort key at which the frame starts or ends: `price - 5`.
GRAFT_NODE(WindowCall, Expr, (FunctionRef, function), (Exprs, arguments), (bool, ignore_nulls),
           (Maybe<Expr>, filter), (FrameUnit, unit), (Maybe<Expr>, start), (Maybe<Expr>, end));
GRAFT_BEHAVIOUR(WindowCall);
GRAFT_SHOW(WindowCall);

// Each row of the child, with a column for each of `calls`: Aliases of one WindowCall each. `order`
// holds SortOrders, and rows that tie on them keep the order in which they came.
GRAFT_NODE(Window, Plan, (Exprs, partition), (Exprs, order), (Exprs, calls), (Plan, child));
GRAFT_BEHAVIOUR(Window);
GRAFT_SHOW(Window);

// The rows of a partition come out together, in `order`.
GRAFT_NODE(WindowExec, Physical, (Exprs, partition), (Exprs, order), (Exprs, calls),
           (Physical, child));
GRAFT_BEHAVIOUR(WindowExec);
GRAFT_SHOW(WindowExec);

// Whether these can be the fields of a Window or a WindowExec. They are resolved.
bool is_valid_window(const Exprs& partition, const Exprs& order, const Exprs& calls);

// `child` with one more column, the last: `row_number()` over that window.
Plan with_row_numbers(Exprs partition, Exprs order, Plan child, Context& context);

}  // namespace graft
