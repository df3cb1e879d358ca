#pragma once

// The rules that run the built-in statements, and what they share.

#include <memory>
#include <string_view>

#include "graft/rules/module.h"
#include "graft/runtime/cache/memory_table.h"
#include "graft/session/query_plans.h"
#include "graft/session/state.h"

namespace graft {

// The module "session": it defines the statements phase.
Module session_module();

namespace statements {

Rule RunQuery();
Rule RunExplain();
Rule RunSet();
Rule RunCreate();
Rule RunDrop();
Rule RunCache();
Rule RunInsert();
Rule RunRefresh();
Rule RunColumnCheck();
Rule RunAlter();
Rule RunDatabase();
Rule RunShow();
Rule RunDescribe();
Rule RunVariable();

// Throws if there is no such table or view.
TableStore::Found require_table(const TableName& name, const TableStore& tables);
// Throws if two columns have one name.
void require_distinct_names(const Schema& schema);
Error already_exists(const TableName& name, const TableKey& key);
// Throws unless the query, which may be a WrittenView, is sound as the view with that key.
StoredTable define_view(const Job& job, const TableKey& key, const Plan& query);
// A view that was sound when it was written, with `database` as the current one.
StoredTable restore_view(const Plan& written, const std::string& database);
Value evaluate(const Job& job, const Expr& parsed);
// A new table with the rows of a query.
std::shared_ptr<const MemoryTable> materialize(QueryPlans& query, Schema schema);

}  // namespace statements
}  // namespace graft
