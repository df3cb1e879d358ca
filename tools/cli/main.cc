// The `graft` command.

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <thread>
#include <variant>

#include "graft/session/error_text.h"
#include "graft/tools/cli/commands.h"
#include "graft/tools/cli/formats.h"

namespace graft::cli {
namespace {

bool run_command(const Arguments& arguments, Output& out) {
  if (arguments.command == "new-plugin") return new_plugin(arguments, out);

  if (arguments.command == "check") return run_check(arguments, out);
  out.threads =
      arguments.threads > 0 ? arguments.threads : std::max(std::thread::hardware_concurrency(), 1U);
  Session session({.threads = arguments.threads,
                   .memory_limit = arguments.memory_limit,
                   .warehouse = arguments.warehouse});
  for (const std::string& path : arguments.plugins) session.load_plugin(path);
  for (const auto& [key, value] : arguments.settings) session.set(key, value);
  for (const auto& [name, path] : arguments.tables) session.register_table(name, path);

  if (arguments.command == "sql") return run_sql(arguments, session, out);
  if (arguments.command == "explain") return run_explain(arguments, session, out);
  return list_rules(session, out);
}

}  // namespace
}  // namespace graft::cli

int main(int argc, char** argv) {
  using namespace graft::cli;
  std::signal(SIGPIPE, SIG_IGN);  // so that a closed pipe is reported like any failed write
  try {
    const auto parsed = parse_arguments(argc, argv);
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    const auto& arguments = std::get<Arguments>(parsed);

    Output out;
    bool succeeded = false;
    const auto run = [&] { succeeded = run_command(arguments, out); };
    return attempt({}, arguments.format, out, run) && succeeded ? 0 : 1;
  } catch (...) {
    std::fprintf(stderr, "%s\n", graft::error_text(graft::current_error()).c_str());
    return 1;
  }
}
