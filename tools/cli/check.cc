#include <algorithm>

#include "graft/tools/check/checker.h"
#include "graft/tools/check/script.h"
#include "graft/tools/cli/commands.h"

namespace graft::cli {

bool run_check(const Arguments& arguments, Output& out) {
  check::CheckOptions options{
      .rules = arguments.rules, .seed = arguments.seed, .queries = arguments.queries};
  for (const std::string& path : arguments.plugins) options.plugins.push_back(load_module(path));
  options.prepare = [&](Session& session) {
    for (const auto& [key, value] : arguments.settings) session.set(key, value);
    for (const auto& [name, path] : arguments.tables) session.register_table(name, path);
  };
  const auto reports = check::check_rules(options);
  out.text += check::report_text(reports, options.seed);
  return std::ranges::none_of(reports,
                              [](const auto& report) { return report.finding.has_value(); });
}

}  // namespace graft::cli
