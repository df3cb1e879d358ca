// CACHE, UNCACHE and CLEAR CACHE. The TableStore drops a cache when something that it read changes.

#include <algorithm>
#include <utility>

#include "graft/algebra/plans/catalog_statements.h"
#include "graft/session/cache/caching.h"
#include "graft/session/tables/sources.h"

namespace graft::statements {
namespace {

using cache::Cache;
using cache::CachedPlan;

// Fills the cache that has the query's rows. Returns it if it is new, to be added and named.
Cache fill_for(const Job& job, const TableKey& key, const Plan& view, const Plan& query) {
  auto definition = cache::define(job, key.name, query);
  if (const Cache existing = cache::find(job, definition)) {
    cache::fill(job, *existing);
    return nullptr;
  }
  definition.reads.insert(key.name);
  definition.address = std::make_shared<RelationAddress>(RelationAddress{.table = key.full_name()});
  if (const auto* frame = view ? view.as(FragmentUse) : nullptr;
      frame && std::ranges::none_of(frame->fragment->columns, &ScopedColumn::hidden) &&
      to_schema(output_of(frame->fragment->plan)) == to_schema(output_of(definition.analyzed))) {
    definition.frame_plan = frame->fragment->plan;
  }
  auto made = std::make_shared<const CachedPlan>(std::move(definition));
  cache::fill(job, *made);
  return made;
}

Cache cache_of(const Job& job, const TableStore::Found& found) {
  if (found.table->cache && !found.table->cache->is_dropped()) return found.table->cache;
  const auto list = job.session().tables.caches().list();
  if (!list || list->all.empty()) return nullptr;
  return cache::find(job, cache::define(job, "", UnresolvedRelation(found.key.full_name())));
}

}  // namespace

// RunCache: runs CACHE TABLE, UNCACHE TABLE and CLEAR CACHE.
GRAFT_RULE_TO(RunCache, Outcome, .mandatory = true) {
  GRAFT_CASE((name), CacheTable(name, Plan())) {
    const Job& job = context.get<Job>();
    TableStore& tables = job.session().tables;
    const auto lock = tables.lock_for_change();
    const auto [key, table] = opened(require_table(name, tables), job.session(), job.context());
    if (dynamic_cast<const MemoryTable*>(table->definition.relation.get())) return Result{};
    tables.add_cache(
        key, fill_for(job, key, table->definition.view, UnresolvedRelation(key.full_name())));
    return Result{};
  };
  GRAFT_CASE((name, query), CacheTable(name, query)) {
    const Job& job = context.get<Job>();
    TableStore& tables = job.session().tables;
    const TableKey key = tables.key_for(name, Space::temporary);
    const auto lock = tables.lock_for_change();
    if (tables.at(key)) throw already_exists(name, key);
    StoredTable view = define_view(job, key, query);
    Cache made = fill_for(job, key, view.definition.view, view.definition.view);
    tables.put(key, std::move(view));
    tables.add_cache(key, std::move(made));
    return Result{};
  };
  GRAFT_CASE((name, if_exists), UncacheTable(name, if_exists)) {
    const Job& job = context.get<Job>();
    TableStore& tables = job.session().tables;
    const auto lock = tables.lock_for_change();
    if (if_exists && !tables.find(name)) return Result{};
    const Cache found = cache_of(job, require_table(name, tables));
    tables.caches().drop_if([&](const CachedPlan& cache) { return &cache == found.get(); });
    return Result{};
  };
  GRAFT_CASE((), ClearCache()) {
    TableStore& tables = context.get<Job>().session().tables;
    const auto lock = tables.lock_for_change();
    tables.caches().drop_if([](const CachedPlan&) { return true; });
    return Result{};
  };
}

}  // namespace graft::statements
