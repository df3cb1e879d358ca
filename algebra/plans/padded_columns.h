#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>

#include "graft/algebra/interfaces/catalog.h"

namespace graft {

// The n of each column in an analyzed plan that is a table's CHAR(n), under any name.
using PaddedColumns = absl::flat_hash_map<ColumnId, uint32_t>;
PaddedColumns padded_columns(const Plan& plan, const Catalog& catalog);

}  // namespace graft
