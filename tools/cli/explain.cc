#include "graft/session/explain.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "graft/session/saved_plan.h"
#include "graft/tools/cli/cells.h"
#include "graft/tools/cli/commands.h"
#include "graft/tools/cli/formats.h"
#include "graft/tools/cli/script.h"

namespace graft::cli {
namespace {

struct Firing {
  std::string batch;
  std::string rule;
  Case::Source source;
  Tree before;
  Tree after;
};

struct Trace : Tracer {
  void fired(const Attempt& attempt, const Case& which, const Tree& before,
             const Tree& after) override {
    if (attempt.batch.strategy == Strategy::on_demand) return;
    firings.push_back(
        {attempt.batch.name, attempt.step.rule.name(), which.source(), before, after});
  }

  std::vector<Firing> firings;
};

std::string tree_text(const Tree& tree) {
  std::string text = Expr::holds(tree) ? to_string(tree) : outline(tree);
  absl::StripTrailingAsciiWhitespace(&text);
  return text;
}

void write_text(const Firing& firing, Output& out) {
  const auto marked = [](const std::string& mark, const Tree& tree) {
    return mark + absl::StrReplaceAll(tree_text(tree), {{"\n", "\n" + mark}});
  };
  out.text +=
      fmt::format("{} in {} ({}:{})\n{}\n{}\n\n", firing.rule, firing.batch, firing.source.file,
                  firing.source.line, marked("  - ", firing.before), marked("  + ", firing.after));
}

void write_json(const Firing& firing, Output& out) {
  out.text += fmt::format(R"({{"line":{})", firing.source.line);
  const std::pair<const char*, std::string> fields[] = {{"file", firing.source.file},
                                                        {"rule", firing.rule},
                                                        {"batch", firing.batch},
                                                        {"before", tree_text(firing.before)},
                                                        {"after", tree_text(firing.after)}};
  for (const auto& [key, value] : fields) {
    out.text += fmt::format(R"(,"{}":)", key);
    append_json_string(out.text, value);
  }
  out.text += '}';
}

Stage stage_named(std::string_view name) {
  auto stage = Stage::parsed;
  while (to_string(stage) != name) stage = static_cast<Stage>(static_cast<int>(stage) + 1);
  return stage;
}

std::string plan_json(QueryPlans& query, Stage stage) {
  if (stage != Stage::code) return save_plan(query, stage);
  std::string json = R"({"code":)";
  append_json_string(json, explain(query, stage));
  return json + '}';
}

void write_explanation(QueryPlans& query, const Trace& trace, const Arguments& arguments,
                       Output& out) {
  const Stage stage = stage_named(arguments.phase);
  const bool is_json = arguments.format == "json";
  std::string plan = is_json ? plan_json(query, stage) : explain(query, stage);
  absl::StripTrailingAsciiWhitespace(&plan);

  const bool wraps_plan = is_json && arguments.trace;
  if (wraps_plan) out.text += R"({"trace":[)";
  for (const Firing& firing : trace.firings) {
    if (is_json && &firing != trace.firings.data()) out.text += ',';
    is_json ? write_json(firing, out) : write_text(firing, out);
    out.end_row();
  }
  out.text += wraps_plan ? R"(],"plan":)" + plan + "}\n" : plan + '\n';
}

// Absent unless the statement is a query, or an EXPLAIN of one.
Plan query_of(const Statement& statement) {
  if (const auto* query = statement.as(Query)) return query->plan;
  if (const auto* explain = statement.as(Explain)) return explain->query;
  return {};
}

}  // namespace

bool run_explain(const Arguments& arguments, Session& session, Output& out) {
  Trace trace;
  if (arguments.plan) {
    const auto json = prepare_saved_plan(arguments, session, out);
    if (!json) return false;
    QueryPlans query = load_plan(session.start(arguments.trace ? &trace : nullptr), *json);
    write_explanation(query, trace, arguments, out);
    return true;
  }

  // A statement runs once a query has followed it. Earlier queries change nothing, and do not run.
  std::vector<StatementText> waiting;
  std::optional<StatementText> last_query;
  Script script(arguments, session);
  while (const auto text = script.next()) {
    Statement statement;
    const auto parse = [&] { statement = session.start().parse(text->sql); };
    if (!attempt(*text, arguments.format, out, parse)) return false;
    if (query_of(statement)) {
      for (const StatementText& setup : std::exchange(waiting, {})) {
        if (!attempt(setup, arguments.format, out, [&] { session.sql(setup.sql); })) return false;
      }
      last_query = text;
    } else if (statement) {
      waiting.push_back(*text);
    }
  }
  if (!last_query) throw Error("NOT_A_QUERY", "There is no query to explain.");

  return attempt(*last_query, arguments.format, out, [&] {
    const Job job = session.start(arguments.trace ? &trace : nullptr);
    QueryPlans query(job, query_of(job.parse(last_query->sql)));
    write_explanation(query, trace, arguments, out);
  });
}

}  // namespace graft::cli
