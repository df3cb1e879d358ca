#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <mutex>
#include <span>

#include "graft/algebra/data/column_builder.h"
#include "graft/algebra/interfaces/source.h"

namespace graft::cache {

// Rows that are in memory in someone else's form. All that the planner is told of a column comes
// from a sample, which is drawn on first use. estimated_rows() must be exact.
class SampledRelation : public Relation {
 public:
  ColumnStatistics statistics(uint32_t column) const final;
  Column sample(uint32_t column) const final;

 protected:
  // Appends a column's values in these rows, which ascend; or none, or throws, to give no sample.
  virtual void read_rows(uint32_t column, std::span<const size_t> rows,
                         ColumnBuilder& values) const = 0;

 private:
  struct Summary {
    Column sample{};
    ColumnStatistics statistics{};
  };
  Summary summary(uint32_t column) const;

  mutable std::mutex mutex_;
  mutable absl::flat_hash_map<uint32_t, Summary> summaries_;
};

}  // namespace graft::cache
