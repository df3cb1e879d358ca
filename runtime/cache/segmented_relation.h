#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "graft/algebra/interfaces/source.h"
#include "graft/runtime/cache/segment.h"

namespace graft::cache {

// What the planner is told of rows that are kept in segments.
class SegmentedRelation : public Relation {
 public:
  explicit SegmentedRelation(Schema schema);

  const Schema& schema() const final { return schema_; }
  FilterSupport supports(const Expr& filter) const final;
  bool prunes_fields() const final { return has_nested_columns_; }
  ColumnStatistics statistics(uint32_t column) const final;
  Column sample(uint32_t column) const final;
  std::vector<Ordinals> keys() const final;

 protected:
  // All of the rows; or none, while some are not in memory.
  virtual std::optional<Segments> all_segments() const = 0;

 private:
  // Worked out on first use: a series of INSERTs needs none.
  struct Summary {
    std::mutex mutex;
    std::optional<ColumnStatistics> statistics;
    Column sample;
  };

  Schema schema_;
  bool has_nested_columns_;
  mutable std::vector<Summary> summaries_;
  // Proven once: the rows of one object never change, though they may be evicted and computed
  // again.
  mutable std::mutex keys_mutex_;
  mutable std::optional<std::vector<Ordinals>> keys_;
};

}  // namespace graft::cache
