#pragma once

// OVER, as the parser and the DataFrame API give it.

#include <string>
#include <string_view>

#include "graft/algebra/plans/window.h"

namespace graft {

GRAFT_ENUM(FrameSide, preceding, current, following);

// PRECEDING or FOLLOWING with no `offset` is UNBOUNDED.
GRAFT_NODE(FrameBound, Expr, (FrameSide, side), (Maybe<Expr>, offset));
GRAFT_BEHAVIOUR(FrameBound);
GRAFT_SHOW(FrameBound);

// `order` holds SortOrders. `start` and `end` are FrameBounds, or both absent if no frame is given.
GRAFT_NODE(WindowSpec, Expr, (Exprs, partition), (Exprs, order), (FrameUnit, unit),
           (Maybe<Expr>, start), (Maybe<Expr>, end));
GRAFT_BEHAVIOUR(WindowSpec);
GRAFT_SHOW(WindowSpec);

// Stands for a WindowSpec until the parser meets the WINDOW clause that defines it.
GRAFT_NODE(WindowName, Expr, (std::string, name));
GRAFT_SHOW(WindowName);

// The fields of an UnresolvedFunction, and the WindowSpec or WindowName after OVER.
GRAFT_NODE(UnresolvedWindow, Expr, (std::string, name), (Exprs, arguments), (bool, distinct),
           (Maybe<Expr>, filter), (bool, ignore_nulls), (Expr, spec));
GRAFT_SHOW(UnresolvedWindow);

// Whether a function has IGNORE NULLS as a last argument, as `first(x, true)` does.
bool ignores_nulls_by_argument(std::string_view function);

// A window with SQL's default frame, unless it has one: all rows up to the current row's last peer.
Ref<WindowSpecKind> with_frame(const Ref<WindowSpecKind>& spec);

}  // namespace graft
