#pragma once

// Finding cached plans inside others. Each function puts a Scan of the CachedPlan in their place,
// with the same columns.

#include <span>

#include "graft/algebra/plans/plan.h"
#include "graft/session/cache/caches.h"

namespace graft::cache {

// In the FragmentUses of a plan that is not resolved: the very nodes of cached frames. This finds
// even those that are volatile, but only until the analyzer has copied them.
Plan with_cached_frames(const Plan& plan, const Caches& caches);

// A cache, and its analyzed plan as it looks once the caches inside it have been found.
struct MatchKey {
  Cache cache;
  Plan plan;
  Plan canonical{};
  std::vector<RelationRef> sources{};
};
struct MatchKeys {
  // The plans are analyzed, and read no cache that has been dropped.
  explicit MatchKeys(std::vector<MatchKey> plans);

  std::vector<MatchKey> all;
};

// In an analyzed plan: the parts that give the same rows as a cache that `may_use` allows.
Plan with_cached_parts(Plan plan, std::span<const MatchKey> keys,
                       absl::FunctionRef<bool(const CachedPlan&)> may_use);

}  // namespace graft::cache
