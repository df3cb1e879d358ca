// DataFrame::cache() and its kin.

#include "graft/session/cache/caching.h"
#include "graft/algebra/algebra.h"
#include "graft/session/cache/matching.h"
#include "graft/session/frame/frame.h"
#include "graft/session/state.h"

namespace graft {
namespace {

// With its hidden columns too, so that it can stand in the plans of the frames made from it.
cache::CacheDefinition definition_of(const frames::Frame& frame, const Job& job) {
  Fragment whole{frame.input().as(FragmentUse)->fragment->plan};
  for (const AttributeRef& column : output_of(whole.plan)) whole.columns.push_back({column});
  const Plan query = FragmentUse(std::make_shared<const Fragment>(whole), false);
  auto definition = cache::define(job, "cached frame",
                                  cache::with_cached_frames(query, job.session().tables.caches()));
  definition.frame_plan = whole.plan;
  return definition;
}

// The cache that was made for this very frame.
cache::Cache own_cache(const frames::Frame& frame) {
  const Plan plan = frame.input().as(FragmentUse)->fragment->plan;
  if (const auto list = frame.session()->tables.caches().list()) {
    for (const cache::Cache& cache : list->all) {
      if (cache->definition().frame_plan.node() == plan.node()) return cache;
    }
  }
  return nullptr;
}

cache::Cache cache_of(const frames::Frame& frame) {
  if (auto own = own_cache(frame)) return own;
  const auto list = frame.session()->tables.caches().list();
  if (!list || list->all.empty()) return nullptr;
  const Job job = frame.job();
  return cache::find(job, definition_of(frame, job));
}

}  // namespace

DataFrame DataFrame::cache() const {
  const Job job = frame_->job();
  TableStore& tables = job.session().tables;
  const auto lock = tables.lock_for_change();
  if (own_cache(*frame_)) return *this;
  auto definition = definition_of(*frame_, job);
  if (!cache::find(job, definition)) {
    tables.caches().add(std::make_shared<cache::CachedPlan>(std::move(definition)));
  }
  return *this;
}

DataFrame DataFrame::uncache() const {
  const auto found = cache_of(*frame_);
  frame_->session()->tables.caches().drop_if(
      [&](const cache::CachedPlan& cache) { return &cache == found.get(); });
  return *this;
}

bool DataFrame::is_cached() const { return cache_of(*frame_) != nullptr; }

std::optional<CacheUsage> DataFrame::cache_usage() const {
  const auto found = cache_of(*frame_);
  return found ? std::optional(found->usage()) : std::nullopt;
}

}  // namespace graft
