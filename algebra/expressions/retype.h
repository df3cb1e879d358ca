#pragma once

#include <absl/container/flat_hash_map.h>

#include "graft/algebra/expressions/attribute.h"

namespace graft {

using ColumnTypes = absl::flat_hash_map<ColumnId, DataType>;

// `expr` over columns whose structs have lost or regained fields (see data/narrowing.h). It takes
// the same fields from their new positions, so none that it reads may be gone.
Expr retyped(const Expr& expr, const ColumnTypes& types);

}  // namespace graft
