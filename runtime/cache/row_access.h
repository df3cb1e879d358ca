#pragma once

#include "graft/algebra/data/column.h"

namespace graft::cache {

// A CompressedBatch that can expand some of its rows for less than all of them cost.
class RowAccess {
 public:
  // They ascend.
  virtual Column expand_rows(Selection rows) const = 0;

 protected:
  ~RowAccess() = default;
};

}  // namespace graft::cache
