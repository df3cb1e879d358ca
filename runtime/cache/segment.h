#pragma once

#include <algorithm>
#include <memory>
#include <ranges>
#include <string_view>
#include <vector>

#include "graft/algebra/data/column.h"
#include "graft/runtime/cache/compressed_batch.h"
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
  // `wanted` is the type, or a narrowing of it.
  Column batch(size_t number, DataType wanted) const;

  DataType type;
  // Each batch is in one of these two. A struct's has only its null flags: the rest is in `fields`.
  std::vector<Column> batches{};
  std::vector<std::unique_ptr<const CompressedBatch>> compressed{};
  std::vector<StoredColumn> fields{};

  std::vector<ColumnRange> batch_ranges{};
  std::vector<Zone> partition_zones{};
  Zone zone{};
  size_t nulls = 0;
  DistinctSketch distinct{};
  size_t dictionary_size = 0;
  Column sample{};  // only where drawing it later would expand many batches

  size_t bytes = 0;                           // without those of the fields
  std::vector<std::string_view> encodings{};  // of each partition
};

// Consecutive rows of a table, at least one, that were encoded together.
struct Segment {
  Shape shape;
  std::vector<StoredColumn> columns{};
  // What filters can ask the range of: the columns, then their fields, then the fields of those.
  std::vector<const StoredColumn*> ranged{};
  size_t bytes = 0;
};
using Segments = std::vector<std::shared_ptr<const Segment>>;

}  // namespace graft::cache
