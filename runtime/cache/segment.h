#pragma once

#include <algorithm>
#include <memory>
#include <ranges>
#include <vector>

#include "graft/algebra/data/column.h"
#include "graft/runtime/cache/distinct_sketch.h"
#include "graft/runtime/cache/zone.h"

namespace graft::cache {

// How rows are cut into batches, all full but the last, and batches into a scan's partitions.
class Shape {
 public:
  explicit Shape(size_t rows)
      : rows_(rows),
        batches_((rows + batch_capacity - 1) / batch_capacity),
        // Small tables get small partitions, so that threads still finish together.
        partition_size_(std::clamp<size_t>(batches_ / 16, 2, 16)) {}

  size_t rows() const { return rows_; }
  size_t batches() const { return batches_; }
  size_t partitions() const { return (batches_ + partition_size_ - 1) / partition_size_; }
  size_t rows_in(size_t batch) const {
    return std::min(batch_capacity, rows_ - batch * batch_capacity);
  }
  auto batches_in(size_t partition) const {
    const size_t first = partition * partition_size_;
    return std::views::iota(first, std::min(first + partition_size_, batches_));
  }

 private:
  size_t rows_;
  size_t batches_;
  size_t partition_size_;
};

// Its batches agree in encoding, code size, bounds, dictionary and in having null flags, so one
// piece of compiled code serves them all.
struct StoredColumn {
  std::vector<Column> batches;
  std::vector<ColumnRange> batch_ranges;
  std::vector<Zone> partition_zones;
  Zone zone;
  size_t nulls = 0;
  DistinctSketch distinct;
};

// Consecutive rows of a table, at least one, that were encoded together.
struct Segment {
  Shape shape;
  std::vector<StoredColumn> columns{};
};
using Segments = std::vector<std::shared_ptr<const Segment>>;

}  // namespace graft::cache
