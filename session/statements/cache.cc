// CACHE, UNCACHE and CLEAR CACHE. The TableStore drops a cache when something that it read changes.

#include <utility>

#include "graft/session/statements/columns.h"

namespace graft::statements {
namespace {

CatalogEntry rows_of(const Job& job, const TableKey& key, const CatalogEntry& definition) {
  QueryPlans query(job, definition.view ? definition.view
                                        : scan_of({key.name, definition.relation}, job.context()));
  return entry_for(materialize(query, query.schema()), columns_of(job, query.analyzed()));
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
    const auto [key, table] = require_table(name, tables);
    if (is_in_memory(*table)) return Result{};
    auto rows = rows_of(job, key, table->definition);
    tables.set_cache(key, std::move(rows), job.catalog().reads());
    return Result{};
  };
  GRAFT_CASE((name, query), CacheTable(name, query)) {
    const Job& job = context.get<Job>();
    TableStore& tables = job.session().tables;
    const TableKey key = tables.key_for(name, Space::temporary);
    const auto lock = tables.lock_for_change();
    if (tables.at(key)) throw already_exists(name, key);
    CatalogEntry view = define_view(job, key, query);
    auto rows = rows_of(job, key, view);
    tables.put(key, {std::move(view), std::move(rows), job.catalog().reads()});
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
