// CACHE, UNCACHE and CLEAR CACHE. The TableStore drops a cache when something that it read changes.

#include <utility>

#include "graft/session/tables/columns.h"
#include "graft/session/tables/sources.h"

namespace graft::statements {
namespace {

void fill_cache(const Job& job, const TableKey& key, StoredTable& table) {
  const CatalogEntry& definition = table.definition;
  QueryPlans query(job, definition.view ? definition.view
                                        : scan_of({key.name, definition.relation}, job.context()));
  table.cache =
      entry_for(materialize(query, query.schema()),
                table.columns.empty() ? columns_of(job, query.analyzed()) : table.columns);
  table.cache_reads = job.catalog().reads();
  for (const auto& scan : collect(query.analyzed(), Scan, Scope::enter_nested)) {
    if (const auto place = place_read_by(scan->relation)) table.cache_reads.insert(*place);
  }
}

bool is_in_memory(const StoredTable& table) {
  return table.cache.relation || dynamic_cast<const MemoryTable*>(table.definition.relation.get());
}

}  // namespace

GRAFT_RULE_TO(RunCache, Outcome, .mandatory = true) {
  GRAFT_CASE((name), CacheTable(name, Plan())) {
    const Job& job = context.get<Job>();
    TableStore& tables = job.session().tables;
    const auto lock = tables.lock_for_change();
    const auto [key, table] = opened(require_table(name, tables), job.session(), job.context());
    if (is_in_memory(*table)) return Result{};
    StoredTable cached = *table;
    fill_cache(job, key, cached);
    tables.set_cache(key, std::move(cached.cache), std::move(cached.cache_reads));
    return Result{};
  };
  GRAFT_CASE((name, query), CacheTable(name, query)) {
    const Job& job = context.get<Job>();
    TableStore& tables = job.session().tables;
    const TableKey key = tables.key_for(name, Space::temporary);
    const auto lock = tables.lock_for_change();
    if (tables.at(key)) throw already_exists(name, key);
    StoredTable view = define_view(job, key, query);
    fill_cache(job, key, view);
    tables.put(key, std::move(view));
    return Result{};
  };
  GRAFT_CASE((name, if_exists), UncacheTable(name, if_exists)) {
    TableStore& tables = context.get<Job>().session().tables;
    const auto lock = tables.lock_for_change();
    if (if_exists && !tables.find(name)) return Result{};
    tables.set_cache(require_table(name, tables).key, {}, {});
    return Result{};
  };
  GRAFT_CASE((), ClearCache()) {
    TableStore& tables = context.get<Job>().session().tables;
    const auto lock = tables.lock_for_change();
    for (const auto& [key, table] : tables.all()) tables.set_cache(key, {}, {});
    return Result{};
  };
}

}  // namespace graft::statements
