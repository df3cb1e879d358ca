#include <unistd.h>

#include <fstream>
#include <sstream>

#include "graft/session/saved_plan.h"
#include "graft/tools/cli/commands.h"
#include "graft/tools/cli/formats.h"
#include "graft/tools/cli/progress_line.h"
#include "graft/tools/cli/script.h"

namespace graft::cli {

bool run_statement(const StatementText& text, std::string_view format, Session& session,
                   Output& out, bool shows_progress) {
  return attempt(text, format, out, [&] {
    const Job job = session.start();
    const Statement statement = job.parse(text.sql);
    if (!statement) return;
    std::optional<ProgressLine> progress;
    if (shows_progress) progress.emplace(job);
    const Result result = job.execute(statement);
    progress.reset();
    write_result(result, format, out);
  });
}

std::optional<std::string> prepare_saved_plan(const Arguments& arguments, Session& session,
                                              Output& out) {
  if (arguments.sql || arguments.file) {
    Script script(arguments, session);
    while (const auto text = script.next()) {
      const auto run = [&] {
        const Job job = session.start();
        if (const Statement statement = job.parse(text->sql)) job.execute(statement);
      };
      if (!attempt(*text, arguments.format, out, run)) return std::nullopt;
    }
  }
  std::ifstream file(*arguments.plan);
  if (!file) throw unreadable(*arguments.plan);
  std::ostringstream json;
  json << file.rdbuf();
  return std::move(json).str();
}

bool run_sql(const Arguments& arguments, Session& session, Output& out) {
  if (arguments.plan) {
    const auto json = prepare_saved_plan(arguments, session, out);
    if (json) write_result(load_plan(session.start(), *json).collect(), arguments.format, out);
    return json.has_value();
  }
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
