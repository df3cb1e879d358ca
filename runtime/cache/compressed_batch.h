#pragma once

#include <cstddef>

#include "graft/algebra/data/column.h"

namespace graft::cache {

// One batch of a column, in a form that no operator reads: each scan expands it.
class CompressedBatch {
 public:
  virtual ~CompressedBatch() = default;
  virtual Column expand() const = 0;
  virtual size_t bytes() const = 0;
};

}  // namespace graft::cache
