#include "graft/runtime/sort/leading_rows.h"

#include <algorithm>

namespace graft {
namespace {

// The first `count` of some rows in the keys' order, found without a look at the other columns.
Selection first_rows(const Batch& batch, Selection rows, SortKeys keys, size_t count,
                     uint32_t* out) {
  Batch values{{}, rows.size};
  for (SortKey& key : keys) {
    values.columns.push_back(
        take(batch.columns[std::exchange(key.column, values.columns.size())], rows));
  }
  const RowOrder order = order_rows(values, keys, {.limit = count});
  uint32_t* first = order.rows.get();
  std::transform(first, first + count, first, [&](uint32_t i) { return rows[i]; });
  std::copy_n(first, count, out);
  return {out, count};
}

}  // namespace

void LeadingRows::add(uint64_t morsel, const Batch& batch, Selection rows) {
  if (count_ == 0) return;
  // Morsels come in their order, so a tie is a later row.
  if (!cutoff_.empty()) rows = rows_before(batch.columns, keys_, rows, {cutoff_}, buffer_.rows);
  if (rows.size == 0) return;
  if (rows.size / 4 > count_) rows = first_rows(batch, rows, keys_, count_, buffer_.rows);

  // A few rows are soon dropped or detached anyway.
  Batch added = count_ < 100 ? take(batch, rows) : held(batch, rows);
  added.columns.push_back(repeat(Value(static_cast<int64_t>(morsel)), rows.size));
  pieces_.push_back(Piece::all_of(std::move(added)));
  size_ += rows.size;
  if (size_ >= count_ && (cutoff_.empty() || size_ - count_ >= count_)) drop_the_rest();
}

void LeadingRows::drop_the_rest() {
  const Batch all = joined(pieces_);
  const RowOrder order = order_rows(all, keys_, {.limit = count_});
  size_ = count_;
  pieces_ = {Piece::all_of(detached(all, {order.rows.get(), size_}))};
  cutoff_.clear();
  for (const SortKey& key : keys_) {
    cutoff_.push_back(flatten(slice(pieces_[0].batch->columns[key.column], size_ - 1, 1)));
  }
  if (threshold_) threshold_->tighten(cutoff_[0]);
}

}  // namespace graft
