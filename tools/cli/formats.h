#pragma once

#include <absl/functional/function_ref.h>

#include <string_view>
#include <vector>

#include "graft/session/result.h"
#include "graft/session/statement_splitter.h"
#include "graft/tools/cli/output.h"

namespace graft::cli {

// `format` is as --format names it; the default is a table.
void write_result(const Result& result, std::string_view format, Output& out);
void write_table(const Result& result, Output& out);

// Does some work on a statement, and returns whether it succeeded. Its error goes to standard
// error, or under the format json is a line of the output.
bool attempt(const StatementText& statement, std::string_view format, Output& out,
             absl::FunctionRef<void()> work);

// Calls `visit(columns, row)` for each row, with plain columns.
template <class Visit>
void for_each_row(const Result& result, Visit visit) {
  for (const Batch& batch : result.batches) {
    std::vector<Column> columns = batch.columns;
    for (Column& column : columns) column = flatten(column);
    for (size_t row = 0; row < batch.size; ++row) visit(columns, row);
  }
}

}  // namespace graft::cli
