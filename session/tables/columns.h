#pragma once

// The columns of tables.

#include "graft/algebra/plans/catalog_statements.h"
#include "graft/session/statements/statements.h"

namespace graft::statements {

// These take and give ColumnDefinitions.
Schema schema_of(const Exprs& columns);
Exprs columns_of(const Job& job, const TableStore::Found& table);
// For the result of an analyzed query.
Exprs columns_of(const Job& job, const Plan& query);
std::optional<size_t> position_of(std::string_view name, const Exprs& columns);
// Throws if a name comes twice, or a default does not suit its column.
void check_columns(const Job& job, const Exprs& columns);
// What a column gets where a new row gives it nothing.
Expr default_of(const Job& job, const Expr& column);
// Replaces each DEFAULT that is a whole column of the outermost VALUES or SELECT.
Plan with_defaults(const Plan& query, absl::FunctionRef<Expr(size_t position)> value_at);

CatalogEntry entry_for(std::shared_ptr<const Relation> rows, const Exprs& columns);

// An analyzed query that has these columns, with their names, lengths and NOT NULLs enforced.
QueryPlans checked_rows(const Job& job, const Exprs& columns, const Plan& rows);

}  // namespace graft::statements
