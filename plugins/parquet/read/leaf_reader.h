#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "graft/plugins/parquet/read/page_values.h"

namespace graft::parquet_source {

// What one leaf has for some rows, in Dremel's form.
struct Entries {
  std::vector<int16_t> definitions;
  std::vector<int16_t> repetitions;
  std::vector<Column> values;  // in pieces, without NULLs
};

// Reads one leaf of one row group, forwards. Rows are numbered within the group.
class LeafReader {
 public:
  LeafReader(const Binding& leaf, const RowGroup& group);
  LeafReader(const LeafReader&) = delete;

  // For a column that is just this leaf: how many rows from this one on are in one page, and the
  // chosen ones of `count` such rows.
  size_t rows_in_page(size_t row);
  Column read(size_t row, size_t count, Selection chosen);

  // For any leaf. Gives no values if the binding has no type.
  Entries read_entries(size_t row, size_t count, Selection chosen);

 private:
  size_t entries_left() const { return page_ ? page_->num_values() - entry_ : 0; }
  bool next_page();
  void seek_page(size_t row);
  void open_page();
  size_t values_among(size_t count) const;
  size_t entries_until(size_t end);
  void pass_rows(size_t count, Selection chosen, Entries& out);

  const Binding& leaf_;
  const size_t rows_;
  const int16_t max_definition_;
  const int16_t max_repetition_;
  Pages pages_;
  PageValues values_;

  const parquet::DataPage* page_ = nullptr;
  bool is_open_ = false;
  std::shared_ptr<int16_t[]> definitions_;  // null if all are at their maximum
  std::shared_ptr<int16_t[]> repetitions_;  // null if all are 0
  size_t entry_ = 0;                        // the next in the page
  size_t row_ = 0;                          // the next to begin
};

// A row for each flag: NULL where it is set, and else the next of `values`, which may be null if
// there are none.
Column spread(const Column& values, DataType type, std::span<const uint8_t> nulls);

}  // namespace graft::parquet_source
