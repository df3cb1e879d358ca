#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "graft/session/session.h"
#include "graft/session/statement_splitter.h"
#include "graft/tools/cli/arguments.h"
#include "graft/tools/cli/output.h"

namespace graft::cli {

// Each returns false if it has reported an error.
bool run_sql(const Arguments& arguments, Session& session, Output& out);
bool run_console(const Arguments& arguments, Session& session, Output& out);
bool run_explain(const Arguments& arguments, Session& session, Output& out);
bool new_plugin(const Arguments& arguments, Output& out);
// Returns false if it has found a rule to be wrong.
bool run_check(const Arguments& arguments, Output& out);
bool list_rules(const Session& session, Output& out);

// Runs the statements of -e or -f, if any, and gives the text of the file that --plan names. Absent
// after an error.
std::optional<std::string> prepare_saved_plan(const Arguments& arguments, Session& session,
                                              Output& out);

// Writes the result of one statement, or reports its error.
bool run_statement(const StatementText& text, std::string_view format, Session& session,
                   Output& out, bool shows_progress = false);

}  // namespace graft::cli
