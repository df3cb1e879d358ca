#include "graft/algebra/data/reclaimer.h"

#include <absl/base/no_destructor.h>
#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "graft/trees/error.h"

namespace graft {
namespace {

struct Reclaimers {
  std::mutex mutex;
  std::vector<const Reclaimer*> all;
};

Reclaimers& reclaimers() {
  static absl::NoDestructor<Reclaimers> instance;
  return *instance;
}

}  // namespace

Reclaimer::Reclaimer(const MemoryBudget& budget, Free free)
    : budget_(budget), free_(std::move(free)) {
  const std::scoped_lock lock(reclaimers().mutex);
  reclaimers().all.push_back(this);
}

Reclaimer::~Reclaimer() {
  const std::scoped_lock lock(reclaimers().mutex);
  std::erase(reclaimers().all, this);
}

bool Reclaimer::reclaim(const MemoryBudget& budget, size_t bytes) {
  thread_local bool is_reclaiming = false;
  if (std::exchange(is_reclaiming, true)) return false;
  const absl::Cleanup done = [] { is_reclaiming = false; };
  // One at a time: two would each take the other's hold on a cache for a query's, and free nothing.
  const std::scoped_lock lock(reclaimers().mutex);
  return std::ranges::any_of(reclaimers().all, [&](const Reclaimer* reclaimer) {
    return &reclaimer->budget_ == &budget && reclaimer->free_(bytes);
  });
}

bool fits(absl::FunctionRef<void()> work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    if (error.error_class() != "MEMORY_LIMIT_EXCEEDED") throw;
    return false;
  }
}

}  // namespace graft
