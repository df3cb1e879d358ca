#pragma once

#include <deque>

#include "graft/plugins/parquet/read/leaf_reader.h"

namespace graft::parquet_source {

// Reads one of a table's columns from one row group, forwards, from only the leaves that its
// binding has.
class ColumnReader {
 public:
  ColumnReader(const Binding& column, const RowGroup& group);

  // At most how many rows to read at once from this one on.
  size_t rows_at_hand(size_t row);
  // The chosen ones, at least one, of `count` rows.
  Column read(size_t row, size_t count, Selection chosen);

 private:
  void add_leaves(const Binding& binding, const RowGroup& group);

  const Binding& column_;
  std::deque<Binding> for_levels_;
  std::deque<LeafReader> leaves_;
};

}  // namespace graft::parquet_source
