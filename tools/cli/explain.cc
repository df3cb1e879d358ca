#include "graft/session/explain.h"

#include <absl/strings/ascii.h>

#include <exception>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "graft/algebra/plans/explain_analyze.h"
#include "graft/session/error_text.h"
#include "graft/session/saved_plan.h"
#include "graft/tools/cli/cells.h"
#include "graft/tools/cli/commands.h"
#include "graft/tools/cli/formats.h"
#include "graft/tools/cli/script.h"
#include "graft/tools/viewer/viewer.h"

namespace graft::cli {
namespace {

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

// Watches one query, and writes what the arguments ask for.
class Explanation {
 public:
  Explanation(const Arguments& arguments, Session& session)
      : session_(session),
        format_(arguments.format.empty() ? "text" : arguments.format),
        stage_(stage_named(arguments.phase)) {
    const bool traces = arguments.trace || arguments.trace_all;
    if (format_ == "dot" && (traces || arguments.why)) {
      refuse("--format dot draws only the plan: use text, json or html with --trace and --why.");
    }
    if (stage_ == Stage::code && (format_ == "dot" || format_ == "html")) {
      refuse("Generated code cannot be drawn: use --format text or json with --phase code.");
    }
    if (traces || format_ == "html") {
      tracer_ =
          &trace_.emplace(arguments.trace_all ? Trace::Answers::all : Trace::Answers::of_plugins);
      report_.trace = &*trace_;
    }
    if (arguments.why) tracer_ = &why_.emplace(session.registry(), *arguments.why, tracer_);
  }

  Job start() { return session_.start(tracer_); }

  // After an error it writes what it has seen, and then throws, unless JSON has told of the error.
  bool write(QueryPlans query, bool runs, std::string_view title, Output& out) {
    if (runs && stage_ != Stage::physical) {
      refuse("Only the physical plan can be run and measured: leave out --phase.");
    }
    std::exception_ptr failure;
    try {
      work_out(query, runs);
    } catch (...) {
      if (!tracer_) throw;
      failure = std::current_exception();
      report_.error = current_error();
    }
    if (why_) report_.why = why_->verdicts();
    out.text += formatted(title);
    out.flush();
    if (failure && format_ != "json") std::rethrow_exception(failure);
    return !failure;
  }

 private:
  [[noreturn]] static void refuse(const char* why) { throw Error("INVALID_ARGUMENTS", why); }

  void work_out(QueryPlans& query, bool runs) {
    if (runs) report_.measured = measure(query);
    plan_ = runs ? report_.measured->plan : query.at(stage_);
    if (format_ == "text") {
      plan_text_ = runs ? to_string(*report_.measured) : explain(query, stage_);
    } else if (format_ == "json") {
      QueryPlans ran(query.job(), Stage::physical, plan_);
      plan_text_ = plan_json(runs ? ran : query, stage_);
    }
    absl::StripTrailingAsciiWhitespace(&plan_text_);
  }

  std::string formatted(std::string_view title) const {
    if (format_ == "html")
      return viewer::to_html(absl::StripAsciiWhitespace(title), plan_, report_);
    if (format_ == "dot") return viewer::to_dot(plan_, report_);
    if (format_ == "json") {
      return (tracer_ || report_.measured ? to_json(report_, plan_text_) : plan_text_) + '\n';
    }
    std::string text = trace_ ? to_string(*trace_) + '\n' : "";
    for (const Verdict& verdict : report_.why) text += to_string(verdict) + '\n';
    return plan_text_.empty() ? text : text + plan_text_ + '\n';
  }

  Session& session_;
  std::string format_;
  Stage stage_;
  std::optional<Trace> trace_;
  std::optional<Why> why_;
  Tracer* tracer_ = nullptr;
  Report report_;
  Tree plan_;
  std::string plan_text_;
};

// Absent unless the statement is a query, or an EXPLAIN of one.
Plan query_of(const Statement& statement) {
  if (const auto* query = statement.as(Query)) return query->plan;
  if (const auto* explain = statement.as(Explain)) return explain->query;
  if (const auto* explain = statement.as(ExplainAnalyze)) return explain->query;
  return {};
}

}  // namespace

bool run_explain(const Arguments& arguments, Session& session, Output& out) {
  Explanation explanation(arguments, session);
  if (arguments.plan) {
    const auto json = prepare_saved_plan(arguments, session, out);
    if (!json) return false;
    return explanation.write(load_plan(explanation.start(), *json), arguments.analyze,
                             *arguments.plan, out);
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

  bool succeeded = false;
  attempt(*last_query, arguments.format, out, [&] {
    const Job job = explanation.start();
    const Statement statement = job.parse(last_query->sql);
    succeeded =
        explanation.write({job, query_of(statement)},
                          arguments.analyze || statement.is(ExplainAnalyze), last_query->sql, out);
  });
  return succeeded;
}

}  // namespace graft::cli
