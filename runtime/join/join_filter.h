#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "graft/runtime/per_worker.h"
#include "graft/runtime/rows/row_format.h"

namespace graft {

// The values of one key on a join's build side, for the probe side to drop rows early: an exact
// bitmap if they are integers in a narrow range, else a Bloom filter.
class JoinFilter {
 public:
  JoinFilter(DataType type, const Execution& execution);

  // For the join, on its build side.
  void add(const Task& task, const Column& values, Selection rows);
  void finish(Execution& execution);

  // The rows that may match. `scratch` has the filter's format().
  Selection select(const Column& values, Selection rows, RowBatch& scratch, uint32_t* out) const;
  const RowFormat& format() const { return format_; }

 private:
  struct Collected {
    std::vector<Column> pieces;
    size_t rows = 0;
    Bounds bounds{INT64_MAX, INT64_MIN};
  };

  void insert(const Column& values, RowBatch& scratch);

  RowFormat format_;
  bool integers_;
  PerWorker<Collected> collected_;

  bool exact_ = false;
  uint64_t min_ = 0;   // the value of a bitmap's first bit
  uint64_t size_ = 0;  // a bitmap's bits, or a Bloom filter's words
  std::shared_ptr<uint64_t[]> words_;
};

// The filters of one query, by join id and key. A JoinFilterExec puts one here while it is
// prepared, and the join above it then takes it to fill.
struct JoinFilters : std::map<std::pair<uint32_t, uint32_t>, std::shared_ptr<JoinFilter>> {};

}  // namespace graft
