// REFRESH and REPAIR TABLE.

#include <utility>

#include "graft/algebra/plans/catalog_statements.h"
#include "graft/files/stored_relation.h"
#include "graft/session/statements/statements.h"

namespace graft::statements {

// RunRefresh: makes a table, or the tables under a path, read their source anew.
GRAFT_RULE_TO(RunRefresh, Outcome, .mandatory = true) {
  GRAFT_CASE((name), RefreshTable(name)) {
    TableStore& tables = context.get<Job>().session().tables;
    const auto lock = tables.lock_for_change();
    const auto [key, found] = require_table(name, tables);
    StoredTable table = *found;
    if (const auto* files = dynamic_cast<const StoredRelation*>(table.definition.relation.get())) {
      tables.drop_caches_at(place_of(files->path()));
    }
    if (table.source.home != Home::memory && !table.source.name.empty()) table.definition = {};
    tables.put(key, std::move(table));
    return Result{};
  };
  GRAFT_CASE((path), RefreshPath(path)) {
    context.get<Job>().session().tables.drop_caches_at(place_of(path));
    return Result{};
  };
}

}  // namespace graft::statements
