#include "graft/session/cache/caches.h"

#include <algorithm>
#include <utility>

#include "graft/algebra/algebra.h"
#include "graft/session/cache/cached_plan.h"

namespace graft::cache {

void Caches::evict_for(const MemoryBudget& budget, size_t limit) {
  memory_limit_ = limit;
  reclaimer_ = std::make_unique<Reclaimer>(budget, [this](size_t bytes) { return evict(bytes); });
}

std::shared_ptr<const Caches::List> Caches::list() const {
  const std::scoped_lock lock(mutex_);
  return list_;
}

void Caches::add(Cache cache) {
  const std::scoped_lock lock(mutex_);
  std::vector<Cache> all = list_ ? list_->all : std::vector<Cache>();
  all.push_back(std::move(cache));
  set(std::move(all));
}

void Caches::drop_if(absl::FunctionRef<bool(const CachedPlan&)> should_drop) {
  const std::scoped_lock lock(mutex_);
  if (!list_) return;
  std::vector<Cache> kept;
  for (const Cache& cache : list_->all) {
    if (should_drop(*cache)) {
      cache->drop();
    } else {
      kept.push_back(cache);
    }
  }
  if (kept.size() < list_->all.size()) set(std::move(kept));
}

void Caches::set(std::vector<Cache> all) {
  auto list = std::make_shared<List>();
  list->has_queries = std::ranges::any_of(
      all, [](const Cache& cache) { return !cache->definition().analyzed.is(Scan); });
  list->all = std::move(all);
  list_ = std::move(list);
}

bool Caches::evict(size_t bytes) const {
  const auto present = list();
  if (!present) return false;
  std::vector<std::pair<uint64_t, const CachedPlan*>> by_age;
  for (const Cache& cache : present->all) {
    if (const auto rows = cache->rows()) by_age.emplace_back(rows->last_scan(), cache.get());
  }
  std::ranges::sort(by_age);
  // Each round looks at the sources' versions, so it frees enough for many allocations.
  const size_t wanted = std::max(bytes, memory_limit_ / 16);
  return std::ranges::any_of(by_age,
                             [&](const auto& entry) { return entry.second->evict(wanted) > 0; });
}

}  // namespace graft::cache
