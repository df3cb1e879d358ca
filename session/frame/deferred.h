#pragma once

// The parts of a Col that need a session or a frame. An operator replaces them before analysis.

#include <cstdint>
#include <string>

#include "graft/algebra/expressions/attribute.h"
#include "graft/algebra/expressions/unresolved.h"
#include "graft/session/frame/col.h"

namespace graft::frames {

GRAFT_NODE(SqlText, Expr, (std::string, text));
GRAFT_NODE(CastToNamedType, Expr, (Expr, child), (std::string, type), (bool, tries));
// `users["age"]`: the column with that id in that frame, or what has become of it since.
GRAFT_NODE(FrameColumn, Expr, (uint64_t, frame), (ColumnId, id), (std::string, name));

// Splits at the dots outside backticks.
NameParts name_parts(std::string_view name);
Exprs exprs_of(const Cols& columns);
// The same, with the columns of `frame["*"]`, which is a Tuple, one by one.
Exprs spread(const Cols& columns);
// SortOrders: ascending, where a key does not say.
Exprs sort_keys(const Cols& keys);
Expr without_name(const Expr& expr);

}  // namespace graft::frames
