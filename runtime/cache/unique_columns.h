#pragma once

#include <vector>

#include "graft/algebra/plans/relation_ref.h"
#include "graft/runtime/cache/segment.h"

namespace graft::cache {

// Columns in which no value comes twice, as far as a cheap look at every row proves it. None for
// fewer than two rows: a table that is yet to be filled should be planned like any other.
std::vector<Ordinals> unique_columns(const Segments& segments);

}  // namespace graft::cache
