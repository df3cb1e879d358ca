#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>

#include "graft/algebra/interfaces/catalog.h"

namespace graft {

// A Relation that has CHAR(n) columns of its own also derives from this.
class PaddedRelation {
 public:
  virtual ~PaddedRelation() = default;
  // The n, or 0 for a column of another type.
  virtual uint32_t padded_length(uint32_t column) const = 0;
};

// The n of each column in an analyzed plan that is a table's CHAR(n), under any name.
using PaddedColumns = absl::flat_hash_map<ColumnId, uint32_t>;
PaddedColumns padded_columns(const Plan& plan, const Catalog& catalog);

}  // namespace graft
