#pragma once

#include <cstddef>
#include <vector>

#include "graft/algebra/interfaces/source.h"
#include "graft/runtime/cache/segment.h"

namespace graft::cache {

// Hands out stored batches, leaving out those whose ranges show that no row passes the filters.
class SegmentScanner final : public Scanner {
 public:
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

  Segments segments_;
  Ordinals columns_;
  std::vector<DataType> types_;
  std::vector<Partition> partitions_;
};

}  // namespace graft::cache
