#include <unistd.h>

#include "graft/tools/cli/commands.h"
#include "graft/tools/cli/formats.h"
#include "graft/tools/cli/script.h"

namespace graft::cli {

bool run_statement(const StatementText& text, std::string_view format, Session& session,
                   Output& out) {
  return attempt(text, format, out, [&] {
    const Job job = session.start();
    const Statement statement = job.parse(text.sql);
    if (statement) write_result(job.execute(statement), format, out);
  });
}

bool run_sql(const Arguments& arguments, Session& session, Output& out) {
  if (!arguments.sql && !arguments.file && isatty(STDIN_FILENO)) {
    return run_console(arguments, session, out);
  }
  bool succeeded = true;
  Script script(arguments, session);
  while (const auto text = script.next()) {
    succeeded &= run_statement(*text, arguments.format, session, out);
    if (!succeeded && !arguments.keep_going) break;
  }
  return succeeded;
}

}  // namespace graft::cli
