#include "graft/session/cache/cached_plan.h"

#include <utility>

namespace graft::cache {

CachedPlan::CachedPlan(CacheDefinition definition)
    : definition_(std::move(definition)), schema_(to_schema(output_of(definition_.analyzed))) {}

std::unique_ptr<Scanner> CachedPlan::scan(const ScanRequest& /*request*/) const {
  throw Error("INVALID_PLAN", fmt::format("The plan reads the cache of `{}`, which is not all in "
                                          "memory. Run it from an earlier phase.",
                                          definition_.name));
}

CachedPlan::Rows CachedPlan::rows() const {
  const std::scoped_lock lock(mutex_);
  return rows_;
}

CachedPlan::Rows CachedPlan::exchange_rows(Rows rows) const {
  const std::scoped_lock lock(mutex_);
  return std::exchange(rows_, is_dropped_ ? nullptr : std::move(rows));
}

CachedPlan::Rows CachedPlan::rows_or(absl::FunctionRef<Rows()> compute) const {
  const std::scoped_lock lock(computing_);
  if (Rows present = rows(); present && present->is_usable()) return present;
  exchange_rows(nullptr);
  Rows computed = compute();
  exchange_rows(computed);
  return computed;
}

size_t CachedPlan::evict(size_t bytes) const {
  const Rows present = rows();
  if (!present) return 0;
  if (present->evicts_partitions()) return present->evict(bytes);
  // Any holder but these two is a query that is going to read them.
  if (present.use_count() > 2) return 0;
  const CacheUsage usage = present->usage();
  const std::scoped_lock lock(mutex_);
  if (usage.pinned || rows_ != present) return 0;
  rows_ = nullptr;
  evicted_rows_ = usage.rows;
  was_evicted_ = true;
  return usage.bytes;
}

CacheUsage CachedPlan::usage() const {
  if (const Rows present = rows()) return present->usage();
  const std::scoped_lock lock(mutex_);
  return {.rows = evicted_rows_, .partitions_evicted = was_evicted_ ? 1U : 0U};
}

void CachedPlan::drop() const {
  is_dropped_ = true;
  exchange_rows(nullptr);
}

}  // namespace graft::cache
