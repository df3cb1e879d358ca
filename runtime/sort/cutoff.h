#pragma once

// Dropping rows that sort after others, without sorting them.

#include <memory>
#include <mutex>
#include <span>

#include "graft/algebra/interfaces/running_filters.h"
#include "graft/runtime/sort/row_order.h"

namespace graft {

// The last rows that are wanted.
struct Cutoffs {
  std::span<const Column> values;  // plain, one for each key
  // For each row of the batch, the number of its cutoff. Null if there is just one.
  const uint32_t* of_row = nullptr;
  bool keep_ties = false;
};

// Those of at most batch_capacity rows that sort before their cutoffs. They lie in `out`, which may
// be `rows.rows`. There is at least one key.
Selection rows_before(std::span<const Column> columns, std::span<const SortKey> keys,
                      Selection rows, const Cutoffs& cutoffs, uint32_t* out);

// The first key of the last row that a sort with a limit still wants, for the scans below it.
class Threshold final : public RunningFilter {
 public:
  explicit Threshold(KeyOptions options) : options_(options) {}

  // To the one row of a plain column, unless that would loosen it.
  void tighten(const Column& value);

  bool may_match(const ColumnRange& range) const override;
  Selection select(const Column& values, Selection rows, uint32_t* out) const override;

 private:
  KeyOptions options_;
  mutable std::mutex mutex_;
  Column value_;
  Expr condition_;  // for values that are not NULL. Absent if `value_` is null or NULL.
};

}  // namespace graft
