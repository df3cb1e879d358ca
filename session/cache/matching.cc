#include "graft/session/cache/matching.h"

#include <algorithm>
#include <utility>

#include "graft/algebra/algebra.h"
#include "graft/algebra/plans/equivalence.h"
#include "graft/algebra/plans/extend.h"
#include "graft/algebra/plans/hints.h"
#include "graft/session/cache/cached_plan.h"

namespace graft::cache {
namespace {

using IsCached = absl::FunctionRef<bool(const Plan&)>;

Plan scan_in_place_of(const Plan& plan, const RelationRef& cache) {
  Ordinals ordinals;
  Attributes columns;
  absl::flat_hash_set<ColumnId> seen;
  for (uint32_t i = 0; const AttributeRef& column : output_of(plan)) {
    if (seen.insert(column->id).second) {
      ordinals.push_back(i);
      columns.push_back(column);
    }
    ++i;
  }
  const Plan scan = Scan(cache, std::move(ordinals), std::move(columns));
  return seen.size() == output_of(plan).size() ? scan : Project(to_exprs(output_of(plan)), scan);
}

// Where a long series of with_column() calls has gathered.
const ExtendNode* additions_of(const Plan& plan) {
  const auto* projection = plan.as(Project);
  return projection ? projection->child.as(Extend) : nullptr;
}

// `cached` may be the frame that `plan` was some additions ago, which is then no node of it.
Plan with_cached_additions(const Plan& plan, const Plan& cached, IsCached is_cached,
                           const RelationRef& cache) {
  const ExtendNode* all = additions_of(plan);
  const ExtendNode* first = additions_of(cached);
  if (!all || !first || all->columns.size() <= first->columns.size() ||
      output_of(all->child).size() != output_of(first->child).size()) {
    return {};
  }
  const auto split = all->columns.begin() + std::ssize(first->columns);
  const Plan extended = Extend(Exprs(all->columns.begin(), split), all->child);
  absl::flat_hash_map<ColumnId, Expr> counterparts;
  for (size_t i = 0; const AttributeRef& column : output_of(cached.as(Project)->child)) {
    counterparts.emplace(column->id, output_of(extended)[i++]);
  }
  Exprs columns;
  for (const Expr& column : cached.as(Project)->columns) {
    if (!column.is(Attribute)) return {};
    columns.push_back(counterparts.at(column.as(Attribute)->id));
  }
  const Plan earlier = Project(std::move(columns), extended);
  if (!is_cached(earlier)) return {};
  const Plan rest = Project(plan.as(Project)->columns, Extend(Exprs(split, all->columns.end()),
                                                              scan_in_place_of(earlier, cache)));
  return outer_references(rest).empty() ? rest : Plan();
}

// Absent unless the plan is the cached one, or adds columns to it.
Plan replaced(const Plan& plan, const Plan& cached, IsCached is_cached, const RelationRef& cache) {
  return is_cached(plan) ? scan_in_place_of(plan, cache)
                         : with_cached_additions(plan, cached, is_cached, cache);
}

bool is_same_frame(const Plan& a, const Plan& b) {
  if (a.node() == b.node()) return true;
  const ExtendNode* one = additions_of(a);
  const ExtendNode* other = additions_of(b);
  return one && other && one->columns.back().node() == other->columns.back().node() && a == b;
}

// A table function or a path is opened anew for each mention.
bool is_same_source(const RelationRef& a, const RelationRef& b) {
  if (a.relation == b.relation) return true;
  if (!a.address || !b.address || !a.address->table.empty() || !b.address->table.empty()) {
    return false;
  }
  return a.address->source == b.address->source && a.address->function == b.address->function &&
         a.address->arguments == b.address->arguments && a->schema() == b->schema();
}

// Equal for plans with one canonical form, and far cheaper than that.
size_t depth_without_projections(const Plan& plan) {
  size_t depth = 0;
  for (Plan node = plan; !node.children().empty(); node = Plan(node.children()[0])) {
    if (!node.is(Project) && !node.is(Hinted)) ++depth;
  }
  return depth;
}

bool has_same_rows(const Plan& plan, const MatchKey& key) {
  if (!std::ranges::equal(output_of(plan), output_of(key.plan), {}, type_of, type_of) ||
      !outer_references(plan).empty() ||
      depth_without_projections(plan) != depth_without_projections(key.plan)) {
    return false;
  }
  const Plan over_same_sources = plan.transform(
      GRAFT_CASES {
        GRAFT_CASE((scan, source), scan = Scan(source, _, _),
                   when(std::ranges::any_of(key.sources, [&](const RelationRef& known) {
                     return is_same_source(source, known);
                   }))) {
          return scan.with(
              Scan.relation = *std::ranges::find_if(
                  key.sources, [&](const auto& known) { return is_same_source(source, known); }));
        };
      },
      Scope::enter_nested);
  return canonical(over_same_sources) == key.canonical;
}

void derive(MatchKey& key) {
  key.canonical = canonical(key.plan);
  key.sources.clear();
  for (const auto& scan : collect(key.plan, Scan, Scope::enter_nested)) {
    key.sources.push_back(scan->relation);
  }
}

// Most queries end here, for a few comparisons of pointers.
bool reads_sources_of(const MatchKey& key, std::span<const Ref<ScanKind>> scans) {
  return std::ranges::all_of(key.sources, [&](const RelationRef& source) {
    return std::ranges::any_of(
        scans, [&](const auto& scan) { return is_same_source(scan->relation, source); });
  });
}

Plan with_cached_part(const Plan& plan, const MatchKey& key) {
  const CacheDefinition& definition = key.cache->definition();
  const RelationRef cache{definition.name, key.cache, definition.address};
  const auto is_cached = [&](const Plan& part) { return has_same_rows(part, key); };
  return plan.transform(
      GRAFT_CASES {
        GRAFT_CASE((part), part = any<Plan>(), when(!part.is(Hinted))) {
          return replaced(part, key.plan, is_cached, cache);
        };
      },
      Scope::enter_nested);
}

Plan with_cached_frames_in(const Plan& plan, std::span<const Cache> frames) {
  const auto cases = GRAFT_CASES {
    GRAFT_CASE((part), part = any<Plan>()) {
      // Of those in one series of additions, the last has done the most.
      Plan best;
      const auto work_left = [](const Plan& rest) {
        return additions_of(rest) ? additions_of(rest)->columns.size() : 0;
      };
      for (const Cache& cache : frames) {
        const Plan& frame = cache->definition().frame_plan;
        const auto is_cached = [&](const Plan& other) { return is_same_frame(other, frame); };
        const Plan found = replaced(part, frame, is_cached, {cache->definition().name, cache});
        if (found && (!best || work_left(found) < work_left(best))) best = found;
      }
      return best;
    };
  };
  return Plan(transform(plan, cases, Order::top_down, Scope::enter_nested));
}

}  // namespace

Plan with_cached_frames(const Plan& plan, const Caches& caches) {
  const auto list = caches.list();
  if (!list) return plan;
  std::vector<Cache> frames = list->all;
  std::erase_if(frames, [](const Cache& cache) { return !cache->definition().frame_plan; });
  if (frames.empty()) return plan;
  return plan.transform(
      GRAFT_CASES {
        GRAFT_CASE((fragment), FragmentUse(fragment, false)) {
          const Plan found = with_cached_frames_in(fragment->plan, frames);
          if (found.node() == fragment->plan.node()) return {};
          return FragmentUse(std::make_shared<const Fragment>(found, fragment->columns), false);
        };
      },
      Scope::enter_nested);
}

// A cache inside another is found first, so the other must be known by what is left of it.
MatchKeys::MatchKeys(std::vector<MatchKey> plans) : all(std::move(plans)) {
  std::ranges::for_each(all, derive);
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (MatchKey& key : all) {
      const Plan found = with_cached_parts(
          key.plan, all, [&](const CachedPlan& other) { return &other != key.cache.get(); });
      if (found == key.plan) continue;
      key.plan = found;
      derive(key);
      has_changed = true;
    }
  }
}

Plan with_cached_parts(Plan plan, std::span<const MatchKey> keys,
                       absl::FunctionRef<bool(const CachedPlan&)> may_use) {
  auto scans = collect(plan, Scan, Scope::enter_nested);
  // Each round may uncover a cache that reads the last one's.
  bool has_changed = true;
  for (size_t round = 0; round < keys.size() && std::exchange(has_changed, false); ++round) {
    for (const MatchKey& key : keys) {
      if (!reads_sources_of(key, scans) || !may_use(*key.cache)) continue;
      const Plan found = with_cached_part(plan, key);
      if (found.node() == plan.node()) continue;
      plan = found;
      scans = collect(plan, Scan, Scope::enter_nested);
      has_changed = true;
    }
  }
  return plan;
}

}  // namespace graft::cache
