// Runs a folder of queries under the default planner and under a plugin's, and compares them:
//
//   compare_planners PLUGIN NAME TABLES QUERIES
//
// It uses whichever of an estimator, a cost model and a join enumerator the plugin provides as
// NAME. Each file in TABLES is a table: data, or a .sql file with a query for it. It exits with 1
// if any answers differ.

#include <fmt/ranges.h>

#include <fstream>
#include <iterator>
#include <set>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/cost_model.h"
#include "graft/algebra/interfaces/join_order.h"
#include "graft/session/measured_plan.h"
#include "graft/session/session.h"

namespace {

using namespace graft;
using Path = std::filesystem::path;

std::set<Path> files_in(const Path& folder) {
  return {std::filesystem::directory_iterator(folder), std::filesystem::directory_iterator()};
}

std::string text_of(const Path& file) {
  std::ifstream stream(file);
  return {std::istreambuf_iterator<char>(stream), {}};
}

void add_table(Session& session, const Path& file) {
  const std::string name = file.stem();
  const Parameters named{.named = {{"name", name}}};
  if (file.extension() == ".sql") {
    session.sql("CREATE TABLE IDENTIFIER(:name) AS " + text_of(file), named);
  } else {
    session.register_table(name, file);
  }
  session.sql("CACHE TABLE IDENTIFIER(:name)", named);
}

template <class Part>
bool choose(Session& session, std::string_view key, std::string_view name) {
  const bool provided = session.registry().find<Part>(name) != nullptr;
  session.set(key, provided ? name : "default");
  return provided;
}

bool choose_planner(Session& session, std::string_view name) {
  const bool estimator = choose<CardinalityEstimator>(session, "graft.planner.estimator", name);
  const bool costs = choose<CostModel>(session, "graft.planner.costModel", name);
  return choose<JoinEnumerator>(session, "graft.planner.joinEnumerator", name) || estimator ||
         costs;
}

// In any order. The last digits of a floating-point sum depend on the plan.
std::multiset<std::string> answer_to(Session& session, const std::string& sql) {
  std::multiset<std::string> lines;
  for (const std::vector<Value>& row : session.sql(sql).rows()) {
    std::vector<std::string> cells;
    for (const Value& value : row) {
      const bool rounded = !value.is_null() && value.type().is_floating();
      cells.push_back(rounded ? fmt::format("{:.8g}", value.real()) : to_string(value));
    }
    lines.insert(fmt::to_string(fmt::join(cells, "\t")));
  }
  return lines;
}

struct Outcome {
  std::multiset<std::string> answer;
  uint64_t join_rows = 0;
  double cost = 0;  // in the units of the cost model in use
  double milliseconds = 0;
};

Outcome run(Session& session, std::string_view planner, const std::string& sql) {
  choose_planner(session, planner);
  Outcome outcome{answer_to(session, sql)};
  QueryPlans query = session.query(sql);
  const MeasuredPlan measured = measure(query);
  for (const MeasuredPlan::Line& line : measured.lines) {
    if (line.node.is(HashJoinExec)) outcome.join_rows += line.rows.value_or(0);
  }
  outcome.cost = measured.estimated_cost;
  outcome.milliseconds = absl::ToDoubleMilliseconds(measured.elapsed);
  return outcome;
}

bool compare(const Path& plugin, std::string_view name, const Path& tables, const Path& queries) {
  Session session;
  session.load_plugin(plugin);
  if (!choose_planner(session, name)) {
    throw Error("INVALID_PLUGIN", fmt::format("The plugin has no part named {}.", name));
  }
  for (const Path& file : files_in(tables)) add_table(session, file);

  constexpr std::string_view line = "{:<14}{:<10}{:>14}{:>16.3g}{:>10.2f}  {}";
  fmt::println("{:<14}{:<10}{:>14}{:>16}{:>10}  answer", "query", "planner", "join rows",
               "estimated cost", "ms");
  bool all_same = true;
  for (const Path& file : files_in(queries)) {
    const Outcome usual = run(session, "default", text_of(file));
    const Outcome other = run(session, name, text_of(file));
    all_same &= usual.answer == other.answer;
    fmt::println(line, file.stem().string(), "default", usual.join_rows, usual.cost,
                 usual.milliseconds, "-");
    fmt::println(line, "", name, other.join_rows, other.cost, other.milliseconds,
                 usual.answer == other.answer ? "same" : "DIFFERENT");
  }
  return all_same;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 5) return compare(argv[1], argv[2], argv[3], argv[4]) ? 0 : 1;
  std::fputs("Usage: compare_planners PLUGIN NAME TABLES QUERIES\n", stderr);
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
