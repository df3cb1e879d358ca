#pragma once

#include <cstdint>

#include "graft/runtime/interpreter/interpreter.h"
#include "graft/runtime/sort/cutoff.h"
#include "graft/runtime/sort/pieces.h"

namespace graft {

// The first rows of those that one worker was given, and not many more.
class LeadingRows {
 public:
  // `threshold` may be null.
  LeadingRows(const SortKeys& keys, uint64_t count, Threshold* threshold)
      : keys_(keys), count_(count), threshold_(threshold) {}

  void add(uint64_t morsel, const Batch& batch, Selection rows);
  // They have one more column, with their morsels. Ties are in the order in which they came.
  Pieces release() { return std::move(pieces_); }

 private:
  void drop_the_rest();

  const SortKeys& keys_;
  uint64_t count_;
  Threshold* threshold_;
  Pieces pieces_;
  size_t size_ = 0;
  std::vector<Column> cutoff_;  // the keys of the last row that is wanted, once there are enough
  RowBuffer buffer_;
};

}  // namespace graft
