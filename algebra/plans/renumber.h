#pragma once

#include "graft/algebra/expressions/attribute.h"
#include "graft/trees/context.h"

namespace graft {

// A plan or an expression in which every column, but those in `kept`, has a fresh id. Ids are drawn
// in the order of first use, so with a new Context, trees that differ only in ids become equal.
Tree with_fresh_ids(const Tree& tree, Context& context, const ColumnSet& kept = {});

}  // namespace graft
