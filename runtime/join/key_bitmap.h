#pragma once

#include <cstdint>

#include "graft/algebra/data/column.h"

namespace graft {

// A set of integers, with a bit for each from the least to the greatest, and a clear one after.
struct KeyBitmap {
  // The rows whose value is in the set. They lie in `out`, which may be `rows.rows`.
  Selection select(const ColumnData& values, Selection rows, uint32_t* out) const;

  const uint64_t* words;
  Bounds bounds;
  bool has_gaps;
};

}  // namespace graft
