#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "graft/algebra/data/column.h"

namespace graft::json {

// What the sparse columns of one batch share.
class SparseBatch {
 public:
  Arena strings;
  size_t slot_bytes = 0;  // that its columns have taken so far

  // One column serves all that have no values.
  Column nulls(DataType type, size_t size);

 private:
  absl::flat_hash_map<std::pair<DataType, size_t>, Column> nulls_;
};

// The slots of a column in which each row is NULL until it is set. Unlike a ColumnBuilder, it costs
// nothing for the keys that an object lacks, of which there may be thousands.
class SparseColumn {
 public:
  SparseColumn(DataType type, SparseBatch& batch)
      : type_(type), width_(slot_size(type.storage())), batch_(&batch) {}

  bool is_unused() const { return capacity_ == 0; }

  void set_present(size_t row) {
    if (row >= capacity_) [[unlikely]]
      grow(row + 1);
    nulls_.get()[row] = 0;
  }
  template <class T>
  void set(size_t row, const T& slot) {
    set_present(row);
    static_cast<T*>(slots_.get())[row] = slot;
  }
  void set_null(size_t row) {
    if (row < capacity_) nulls_.get()[row] = 1;
  }

  // Leaves it unused.
  Column finish(size_t size, std::vector<Column> children = {});

 private:
  void grow(size_t at_least);

  DataType type_;
  size_t width_;
  SparseBatch* batch_;
  size_t capacity_ = 0;
  size_t usual_size_ = 0;  // of the last batch, if it had no NULL
  std::shared_ptr<void> slots_;
  std::shared_ptr<uint8_t[]> nulls_;
};

}  // namespace graft::json
