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

// Does some work on a statement, and returns whether it succeeded. Its error goes to standard
// error, or under the format json is a line of the output.
bool attempt(const StatementText& statement, std::string_view format, Output& out,
             absl::FunctionRef<void()> work);

}  // namespace graft::cli
