#include "graft/runtime/interpreter/partial.h"

#include <algorithm>
#include <array>

namespace graft::interpreter {

Column Pieces::assemble(size_t size) const {
  if (subsets_.back().size() == size) return columns_.back();
  std::vector<uint32_t> sources(size);
  uint32_t next = 0;
  for (const Subset& subset : subsets_) {
    const Selection positions = subset.positions();
    for (size_t i = 0; i < positions.size; ++i) sources[positions[i]] = next++;
  }
  return take(columns_.size() == 1 ? columns_[0] : concatenate(columns_), {sources.data(), size});
}

bool Memo::holds_exactly(Selection rows) const {
  if (!positions_.empty() || values_->size != rows.size) return false;
  return rows.rows ? std::ranges::equal(rows_, std::span(rows.rows, rows.size)) : rows_.empty();
}

Subset Memo::missing(Selection rows, size_t batch_size) {
  if (!values_) return Subset(rows);
  if (holds_exactly(rows)) return Subset(Selection{});
  if (positions_.empty()) {
    positions_.assign(batch_size, absent);
    for (uint32_t i = 0; i < values_->size; ++i) positions_[rows_.empty() ? i : rows_[i]] = i;
  }
  return Subset(rows).where([&](size_t i) { return positions_[rows[i]] == absent; });
}

void Memo::add(Selection rows, Column values) {
  if (!values_) {
    if (rows.rows) rows_.assign(rows.rows, rows.rows + rows.size);
    values_ = std::move(values);
    return;
  }
  const size_t known = values_->size;
  values_ = concatenate(std::array{values_, std::move(values)});
  for (size_t i = 0; i < rows.size; ++i) positions_[rows[i]] = static_cast<uint32_t>(known + i);
}

Column Memo::get(Selection rows) const {
  if (positions_.empty()) return values_;
  std::vector<uint32_t> sources(rows.size);
  for (size_t i = 0; i < rows.size; ++i) sources[i] = positions_[rows[i]];
  return take(values_, {sources.data(), rows.size});
}

}  // namespace graft::interpreter
