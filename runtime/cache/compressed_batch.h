#pragma once

#include <cstddef>
#include <string_view>

#include "graft/algebra/data/column.h"

namespace graft::cache {

// One batch of a column, in a form that no operator reads: each scan expands it.
class CompressedBatch {
 public:
  virtual ~CompressedBatch() = default;
  virtual Column expand() const = 0;
  // Just these rows, which ascend.
  virtual Column expand_rows(Selection rows) const = 0;
  // Of text: `rows`, or in `out` those that it cannot rule out without expanding them.
  virtual Selection may_start_with(std::string_view /*prefix*/, Selection rows,
                                   uint32_t* /*out*/) const {
    return rows;
  }
  virtual size_t bytes() const = 0;
};

}  // namespace graft::cache
