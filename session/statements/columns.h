#pragma once

// The columns of the tables that live in memory.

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

// `table` and then the rows of an analyzed query that has its columns.
std::shared_ptr<const MemoryTable> with_rows(const Job& job, const MemoryTable& table,
                                             const Exprs& columns, const Plan& rows);
// Throws unless it lives in memory.
std::shared_ptr<const MemoryTable> require_writable(const TableName& name,
                                                    const StoredTable& table);

}  // namespace graft::statements
