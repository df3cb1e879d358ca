#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "graft/algebra/interfaces/running_filters.h"
#include "graft/runtime/per_worker.h"
#include "graft/runtime/rows/row_format.h"

namespace graft {

// The values of one key on a join's build side, for the probe side to drop rows early: an exact
// bitmap if they are integers in a narrow range, else a Bloom filter.
class JoinFilter final : public RunningFilter {
 public:
  JoinFilter(DataType type, const Execution& execution);

  // For the join, on its build side.
  void add(const Task& task, const Column& values, Selection rows);
  void finish(Execution& execution);

  // Whether it passes no value that the build side lacks.
  bool is_exact() const { return exact_; }

  // If its values are integers, those that it is asked about may be of a narrower type.
  bool may_match(const ColumnRange& range) const override;
  Selection select(const Column& values, Selection rows, uint32_t* out) const override;
  Exprs conditions(const Expr& column) const override;

 private:
  struct Collected {
    std::vector<Column> pieces;
    size_t rows = 0;
    Bounds bounds{INT64_MAX, INT64_MIN};
  };

  void insert(const Column& values);
  bool has_bit_between(int64_t min, int64_t max) const;

  DataType type_;
  RowFormat format_;
  bool integers_;
  PerWorker<Collected> collected_;

  bool exact_ = false;
  bool has_gaps_ = true;
  Bounds bounds_;                             // of integers. A bitmap's first bit is for the least.
  std::optional<std::vector<Value>> listed_;  // all the values in order, if they are few
  uint64_t size_ = 0;                         // a bitmap's bits, or a Bloom filter's words
  std::shared_ptr<uint64_t[]> words_;
};

// The filters of one query, by join id and key. A JoinFilterExec puts one here while it is
// prepared, and the join above it then takes it to fill.
struct JoinFilters : std::map<std::pair<uint32_t, uint32_t>, std::shared_ptr<JoinFilter>> {};

}  // namespace graft
