#pragma once

// Evaluating an operand for only some rows, and putting the results back together.

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "graft/algebra/data/column.h"

namespace graft::interpreter {

// Some of the rows that a step was asked for.
class Subset {
 public:
  explicit Subset(Selection all) : rows_(all), positions_(Selection::all(all.size)) {}

  size_t size() const { return rows_.size; }
  bool empty() const { return rows_.size == 0; }
  // Their numbers in the batch, and their places in the step's result.
  Selection rows() const { return rows_; }
  Selection positions() const { return positions_; }

  // The i-th stays if keep(i).
  template <class Keep>
  Subset where(Keep keep) const {
    auto memory = allocate<uint32_t>(2 * size());
    uint32_t* rows = memory.get();
    uint32_t* positions = rows + size();
    size_t kept = 0;
    for (size_t i = 0; i < size(); ++i) {
      rows[kept] = rows_[i];
      positions[kept] = positions_[i];
      kept += keep(i) ? 1 : 0;
    }
    if (kept == size()) return *this;
    Subset result(Selection{rows, kept});
    result.positions_ = {positions, kept};
    if (kept > 0) result.memory_ = std::move(memory);
    return result;
  }

 private:
  Selection rows_;
  Selection positions_;
  Owner memory_;
};

// A result that arrives in pieces. A later piece overrides an earlier one, and a row that none
// covers gets some other row's value.
class Pieces {
 public:
  void add(Subset subset, Column values) {
    subsets_.push_back(std::move(subset));
    columns_.push_back(std::move(values));
  }
  Column assemble(size_t size) const;

 private:
  std::vector<Subset> subsets_;
  std::vector<Column> columns_;
};

// The values that a step with several uses has had so far, so that no row computes it twice.
class Memo {
 public:
  Subset missing(Selection rows, size_t batch_size);
  void add(Selection rows, Column values);
  // After missing() and add() for the same rows.
  Column get(Selection rows) const;

 private:
  static constexpr uint32_t absent = UINT32_MAX;

  bool holds_exactly(Selection rows) const;

  Column values_;
  std::vector<uint32_t> rows_;       // of values_; empty for 0, 1, 2 and so on
  std::vector<uint32_t> positions_;  // in values_, by row; built once some other rows are asked for
};

// Reads a boolean column of any encoding.
class Truths {
 public:
  explicit Truths(const Column& column)
      : plain_(flatten(column)), values_(plain_->slots<int8_t>()), nulls_(plain_->nulls) {}

  bool is_null(size_t i) const { return nulls_ && nulls_[i] != 0; }
  bool is(bool value, size_t i) const { return !is_null(i) & ((values_[i] != 0) == value); }

 private:
  Column plain_;
  const int8_t* values_;
  const uint8_t* nulls_;
};

}  // namespace graft::interpreter
