#pragma once

#include <memory>

#include "graft/algebra/data/column.h"
#include "graft/session/arrow/arrow_field.h"
#include "graft/session/arrow/owned.h"

namespace graft::c_data {

// A record batch that has been through check_shape().
using ArrowBatch = std::shared_ptr<const Owned<ArrowArray>>;

// Consecutive rows of a batch.
struct Piece {
  ArrowBatch batch;
  int64_t first = 0;
  int64_t size = 0;
};

// Converts one column of a piece. The results keep the batch alive if they point into it.
class ColumnImporter {
 public:
  // `type` is the column's own, or a narrowing of it.
  ColumnImporter(const ArrowField& root, const Piece& piece, size_t column, DataType type);

  // `first` counts from the piece's start.
  // Throws for a value that is malformed, or out of the SQL type's range.
  Column read(int64_t first, size_t size) const;

 private:
  const ArrowField& field_;
  const ArrowArray& array_;
  Owner owner_;
  int64_t start_;
  DataType type_;
  // If the column stays dictionary-coded: the entries, and the same with their NULLs as values.
  Column entries_;
  Column dictionary_;
};

}  // namespace graft::c_data
