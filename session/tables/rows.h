#pragma once

// Storing a table's rows, in memory or in its source.

#include "graft/session/statements/statements.h"

namespace graft::statements {

struct NewRows {
  Plan rows;  // analyzed, with the table's columns
  bool overwrite = false;
  // These narrow an overwrite: to the partitions that get rows, or else to those with the Literal
  // that `partition` has, or lacks, for each partition column.
  bool dynamic = false;
  Exprs partition{};
};

// Both change `table`, which the caller then puts in the store.
void store_rows(const Job& job, StoredTable& table, const Exprs& columns, const NewRows& change);
// The first rows of a table. `mode` is for an external one; a warehouse's are only staged.
void fill_new_table(const Job& job, StoredTable& table, const Plan& rows, SaveMode mode);

Plan no_rows(const Schema& schema, Context& context);
// By the option partitionOverwriteMode, or else by the setting.
bool overwrites_dynamically(const Job& job, const Options& options);

// Whether the path of a table's files is a pattern, and not the name of a file or a folder.
bool is_over_glob(const Job& job, const StoredTable& table);

}  // namespace graft::statements
