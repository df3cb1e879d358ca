#include "graft/tools/cli/arguments.h"

#include <CLI/CLI.hpp>

namespace graft::cli {
namespace {

constexpr size_t max_threads = 1024;

void add_assignments(CLI::App& command, const char* option, const char* form, const char* help,
                     Arguments::Assignments& assignments) {
  const auto split = [=, &assignments](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const size_t equals = text.find('=');
      if (equals == 0 || equals == std::string::npos) {
        throw CLI::ValidationError(option, "expected " + std::string(form) + ", not " + text);
      }
      assignments.emplace_back(text.substr(0, equals), text.substr(equals + 1));
    }
  };
  command.add_option_function<std::vector<std::string>>(option, split, help)
      ->type_name(form)
      ->allow_extra_args(false);
}

CLI::App& add_command(CLI::App& app, const char* name, const char* help, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.callback([name, &arguments] { arguments.command = name; });
  add_assignments(command, "--table", "NAME=PATH", "Read a file or a folder as a table",
                  arguments.tables);
  command.add_option("--plugin", arguments.plugins, "Load a plugin")
      ->type_name("PATH")
      ->allow_extra_args(false);
  add_assignments(command, "--set", "KEY=VALUE", "Change a setting", arguments.settings);
  command.add_option("--threads", arguments.threads, "Default: one for each core")
      ->check(CLI::Range(size_t{1}, max_threads));
  command
      .add_option("--memory-limit", arguments.memory_limit, "Such as 4G. Default: 80% of memory")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
  return command;
}

void add_input_and_format(CLI::App& command, const std::vector<std::string>& formats,
                          Arguments& arguments) {
  auto* sql = command.add_option("-e", arguments.sql, "The statements")->type_name("SQL");
  command.add_option("-f", arguments.file, "A file of statements")
      ->type_name("FILE")
      ->excludes(sql);
  command.add_option("--plan", arguments.plan, "A saved plan, to follow any statements")
      ->type_name("FILE");
  command.add_option("--warehouse", arguments.warehouse, "Keep tables and views in this folder")
      ->type_name("DIR")
      ->check([](const std::string& folder) { return folder.empty() ? "the name is empty" : ""; });
  command.add_option("--format", arguments.format, "Default: " + formats.front())
      ->check(CLI::IsMember(formats));
}

}  // namespace

std::variant<Arguments, int> parse_arguments(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("Spark SQL with a programmable optimizer.", "graft");
  app.set_version_flag("--version", "graft " GRAFT_VERSION);
  app.require_subcommand(0, 1);

  CLI::App& sql = add_command(app, "sql", "Run statements, or open a console", arguments);
  add_input_and_format(sql, {"table", "csv", "jsonl", "json"}, arguments);
  sql.add_flag("--keep-going", arguments.keep_going, "Go on after a statement fails");

  CLI::App& explain = add_command(app, "explain", "Show the plan of the last query", arguments);
  add_input_and_format(explain, {"text", "json", "dot", "html"}, arguments);
  explain.add_option("--phase", arguments.phase, "Default: physical")
      ->check(CLI::IsMember({"parsed", "analyzed", "optimized", "physical", "code"}));
  explain.add_flag("--trace", arguments.trace, "List each rewrite on the way there");
  explain.add_flag("--trace-all", arguments.trace_all,
                   "Also each answer of a built-in on-demand rule");
  explain.add_option("--why", arguments.why, "Say where a rule fired, or why it did not")
      ->type_name("RULE");
  explain.add_flag("--analyze", arguments.analyze,
                   "Run it, and show each operator's rows and time");

  CLI::App& check =
      add_command(app, "check", "Look for a query whose answer a rule changes", arguments);
  check.add_option("--rule", arguments.rules, "Default: the plugins' rules, or else all")
      ->type_name("NAME")
      ->delimiter(',');
  check.add_option("--seed", arguments.seed, "Default: 1");
  check.add_option("--queries", arguments.queries, "For each rule. Default: 5000")
      ->check(CLI::Range(size_t{1}, size_t{1'000'000'000}));

  add_command(app, "rules", "List the phases, batches and rules in order", arguments);

  CLI::App& new_plugin = *app.add_subcommand("new-plugin", "Write a plugin project with tests");
  new_plugin.callback([&] { arguments.command = "new-plugin"; });
  new_plugin.add_option("DIR", arguments.folder, "A new or empty folder")->required();
  new_plugin.add_option("--kind", arguments.kind, "Default: rule")
      ->check(CLI::IsMember({"rule", "source", "type"}));

  try {
    app.parse(argc, argv);
    if (arguments.command.empty())
      throw CLI::RequiredError("A command (sql, explain, check or rules)");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 1;
  }
  return arguments;
}

}  // namespace graft::cli
