#include <absl/strings/ascii.h>

#include <utility>

#include "graft/algebra/plans/catalog_statements.h"
#include "graft/session/statements/statements.h"

namespace graft::statements {

TableStore::Found require_table(const TableName& name, const TableStore& tables) {
  if (auto found = tables.find(name)) return *std::move(found);
  throw Error("TABLE_OR_VIEW_NOT_FOUND",
              fmt::format("There is no table or view {}.", quoted_name(name)));
}

void require_distinct_names(const Schema& schema) {
  absl::flat_hash_set<std::string> seen;
  for (const Field& field : schema) {
    if (seen.insert(absl::AsciiStrToLower(field.name)).second) continue;
    throw Error("COLUMN_ALREADY_EXISTS", fmt::format("Two columns are named `{}`.", field.name));
  }
}

Value evaluate(const Job& job, const Expr& parsed) {
  return QueryPlans(job, select_values({parsed})).collect().rows().at(0).at(0);
}

std::shared_ptr<const MemoryTable> materialize(QueryPlans& query, Schema schema) {
  QueryRun run(query.physical(), query.job().context(), query.job().resources());
  return MemoryTable::empty(std::move(schema))->append(run);
}

}  // namespace graft::statements
