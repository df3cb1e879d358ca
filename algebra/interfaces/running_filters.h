#pragma once

// What a query learns while it runs about the rows that a scan need not give: those whose key is
// not on a join's build side, and those that sort after the best rows of an ORDER BY ... LIMIT.
//
// A source may use these or not: the operators above drop whatever is left. One that only has
// supports() still gains, as a join's keys also come among ScanRequest::filters, as an IN list or a
// range.

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graft/algebra/interfaces/source.h"

namespace graft {

// A test of one column. Threads share it. It may get stricter during the scan, so ask as late as
// you can.
class RunningFilter {
 public:
  virtual ~RunningFilter() = default;

  // Whether a part whose values keep within this range may have a row that is wanted.
  virtual bool may_match(const ColumnRange& range) const = 0;
  // Those of at most batch_capacity rows that may be wanted. The result is `rows`, or else lies in
  // `out`, which has room for that many and may be `rows.rows`.
  virtual Selection select(const Column& values, Selection rows, uint32_t* out) const = 0;
  // Plain conditions on `column` that hold for every wanted row.
  virtual Exprs conditions(const Expr& /*column*/) const { return {}; }
};

class RunningFilters {
 public:
  struct Entry {
    uint32_t column;  // in the schema. It is not nested, and is among the request's columns.
    std::shared_ptr<const RunningFilter> filter;
  };

  explicit RunningFilters(std::vector<Entry> entries, size_t restated = 0);

  const std::vector<Entry>& entries() const { return entries_; }
  // How many of the last of ScanRequest::filters are only the conditions() of these.
  size_t restated() const { return restated_; }
  bool may_match(absl::FunctionRef<ColumnRange(uint32_t column)> range_of) const;

  // For a scan that hands its work on: the filters whose columns have a new number, or null if none
  // has. What is skipped for them counts here too.
  std::shared_ptr<const RunningFilters> renumbered(
      absl::FunctionRef<std::optional<uint32_t>(uint32_t column)> number_of) const;

  // For EXPLAIN ANALYZE, from any thread: the scan left out that many "rows", "files" or the like.
  void count_skipped(std::string_view unit, uint64_t count) const;
  std::map<std::string, uint64_t> skipped() const;

 private:
  struct Counts {
    std::mutex mutex;
    std::map<std::string, uint64_t> by_unit;
  };

  std::vector<Entry> entries_;
  size_t restated_;
  std::shared_ptr<Counts> counts_ = std::make_shared<Counts>();
};

}  // namespace graft
