#pragma once

#include <cstddef>
#include <vector>

#include "graft/algebra/interfaces/running_filters.h"
#include "graft/runtime/cache/segment.h"
#include "graft/runtime/operators/sieve.h"

namespace graft::cache {

// Hands out stored batches, leaving out those whose ranges show that no row passes the filters.
class SegmentScanner final : public Scanner {
 public:
  // Where it has text to expand, it first drops what rows it cheaply can.
  SegmentScanner(Segments segments, const ScanRequest& request, const Schema& schema);
  // The filters read Segment::ranged. `types` is as in a ScanRequest.
  SegmentScanner(Segments segments, Ordinals wanted, const Exprs& pushed,
                 std::vector<DataType> types = {});

  size_t partitions() const override { return partitions_.size(); }
  void read(size_t index, Emit emit) const override;

 private:
  struct Partition {
    const Segment* segment;
    size_t number;
    Exprs filters;  // those that may rule out some of its batches
  };

  Column read_column(const Segment& segment, size_t number, uint32_t place, Selection rows) const;

  Segments segments_;
  Ordinals columns_;
  std::vector<DataType> types_;
  std::vector<Partition> partitions_;
  std::shared_ptr<const RunningFilters> running_;
  // It numbers columns by their place in `columns_`.
  std::unique_ptr<const Sieve> sieve_;
};

}  // namespace graft::cache
