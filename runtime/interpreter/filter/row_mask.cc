#include "graft/runtime/interpreter/filter/row_mask.h"

namespace graft::interpreter {

RowMask::RowMask(size_t batch_size, Selection rows) : size_(batch_size) {
  if (!rows.rows) {
    std::fill_n(words_.begin(), rows.size / 64, ~uint64_t{0});
    if (rows.size % 64 != 0) words_[rows.size / 64] = (uint64_t{1} << (rows.size % 64)) - 1;
    return;
  }
  // The rows ascend, so a word can be built in a register and never read back.
  uint64_t word = 0;
  uint32_t previous = 0;
  for (const uint32_t row : std::span(rows.rows, rows.size)) {
    word &= -uint64_t{row / 64 == previous / 64};
    word |= uint64_t{1} << (row % 64);
    words_[row / 64] = word;
    previous = row;
  }
}

RowMask RowMask::nulls_of(const ColumnData& column) {
  if (column.encoding == Encoding::constant) {
    return {column.size, Selection::all(column.is_null(0) ? column.size : 0)};
  }
  RowMask nulls(column.size);
  if (column.nulls) simd::mark_range(column.nulls, 1, column.size, 1, 0, nulls.words());
  return nulls;
}

}  // namespace graft::interpreter
