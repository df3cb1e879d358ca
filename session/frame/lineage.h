#pragma once

// Which frames a frame was made from. Both sides of a self-join start with the same columns, so
// only this can tell `young["id"]` from `old["id"]`.

#include <cstdint>
#include <vector>

#include "graft/algebra/expressions/attribute.h"
#include "graft/trees/node.h"

namespace graft::frames {

GRAFT_TREE(Lineage);
using ColumnIds = std::vector<ColumnId>;

GRAFT_NODE(Derived, Lineage, (uint64_t, frame), (std::vector<Lineage>, inputs));
// The input's columns `from` go on as `to`.
GRAFT_NODE(Renumbered, Lineage, (ColumnIds, from), (ColumnIds, to), (Lineage, input));

// Of a new frame.
Lineage derive(std::vector<Lineage> inputs);

// The ids that a column of an earlier frame may have by now. It has several where that frame was
// used several times, unless just one of the uses is a join's side itself.
ColumnIds follow(uint64_t frame, ColumnId id, const Lineage& lineage);

}  // namespace graft::frames
