#pragma once

// What CREATE makes: a table with its first rows stored, for the caller to put in the store.

#include "graft/algebra/plans/catalog_statements.h"
#include "graft/session/statements/statements.h"

namespace graft::statements {

StoredTable new_table(const Job& job, const CreateTableNode& create);
StoredTable new_table_like(const Job& job, const CreateTableLikeNode& create);
StoredTable new_source_view(const Job& job, const CreateSourceViewNode& create);

}  // namespace graft::statements
