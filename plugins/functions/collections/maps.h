#pragma once

#include "graft/plugins/functions/collections/lists.h"

namespace graft::functions {

// Maps from lists that use all the rows of `keys` and `values`. Throws if a key is NULL, or comes
// twice in one map.
Column make_maps(DataType type, const Column& lists, Column keys, Column values);

}  // namespace graft::functions
