#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "graft/algebra/plans/fragment.h"
#include "graft/algebra/plans/padded_columns.h"
#include "graft/algebra/plans/stand_in.h"
#include "graft/runtime/cache/cached_table.h"
#include "graft/session/table_store.h"

namespace graft::cache {

struct CacheDefinition {
  std::string name;
  // The plan up to "Resolution", which takes the cache's place once that is dropped.
  std::shared_ptr<const Fragment> resolved;
  Plan analyzed;
  ColumnId last_id = 0;
  // The very nodes that frames made from the cached one have. Absent unless it is of a frame.
  Plan frame_plan{};
  // It reads the clock or is not deterministic, so a plan that looks the same is not the same.
  bool is_volatile = false;
  absl::TimeZone time_zone{};
  TableNames reads{};
  std::vector<uint32_t> padded_lengths{};
  // Of the table or view that it was made for, if any.
  std::shared_ptr<const RelationAddress> address{};
};

// One cache. In a plan it stands for rows that may come and go: use_caches() puts them, or the
// cached plan, in its place. So a frame that outlives a cache neither holds its memory nor sees old
// rows. Safe to use from several threads.
class CachedPlan final : public Relation, public PaddedRelation, public StandIn {
 public:
  using Rows = std::shared_ptr<const CachedTable>;

  explicit CachedPlan(CacheDefinition definition);

  const CacheDefinition& definition() const { return definition_; }
  const Schema& schema() const override { return schema_; }
  uint32_t padded_length(uint32_t column) const override {
    return definition_.padded_lengths[column];
  }
  // Throws: only a saved physical plan gets here, which is past use_caches().
  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override;

  // Null before the first use, and after the whole has been evicted or dropped.
  Rows rows() const;
  // Those, unless they are absent or no longer usable: then `compute` gives the new ones.
  Rows rows_or(absl::FunctionRef<Rows()> compute) const;
  // Returns how many bytes it has freed.
  size_t evict(size_t bytes) const;
  CacheUsage usage() const;

  bool is_dropped() const { return is_dropped_; }
  void drop() const;

 private:
  Rows exchange_rows(Rows rows) const;

  CacheDefinition definition_;
  Schema schema_;
  mutable std::atomic<bool> is_dropped_ = false;
  mutable std::mutex computing_;
  mutable std::mutex mutex_;  // for what follows
  mutable Rows rows_;
  mutable size_t evicted_rows_ = 0;
  mutable bool was_evicted_ = false;
};

// Null unless the relation is one.
inline Cache as_cache(const RelationRef& relation) {
  return std::dynamic_pointer_cast<const CachedPlan>(relation.relation);
}

}  // namespace graft::cache
