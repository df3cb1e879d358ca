#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "graft/algebra/data/reclaimer.h"

namespace graft::cache {

class CachedPlan;
struct MatchKeys;
using Cache = std::shared_ptr<const CachedPlan>;

// A session's caches. Safe to use from several threads.
class Caches {
 public:
  // The caches at one moment, oldest first.
  struct List {
    std::vector<Cache> all{};
    // Whether one is of more than a table.
    bool has_queries = false;
    // What they are matched by: see matching.h.
    mutable std::once_flag keyed{};
    mutable std::shared_ptr<const MatchKeys> keys{};
  };

  // From now on they give way to whatever else needs the budget, the least recently read first.
  void evict_for(const MemoryBudget& budget, size_t limit);
  size_t memory_limit() const { return memory_limit_; }

  // Null if there has never been one.
  std::shared_ptr<const List> list() const;
  void add(Cache cache);
  void drop_if(absl::FunctionRef<bool(const CachedPlan&)> should_drop);

 private:
  void set(std::vector<Cache> all);
  bool evict(size_t bytes) const;

  mutable std::mutex mutex_;
  std::shared_ptr<const List> list_;
  size_t memory_limit_ = MemoryBudget::unlimited;
  std::unique_ptr<Reclaimer> reclaimer_;
};

}  // namespace graft::cache
