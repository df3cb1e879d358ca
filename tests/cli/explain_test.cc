#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "graft/tests/cli/process.h"

namespace graft::cli_test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr auto script =
    "CREATE TEMP VIEW v AS SELECT id FROM range(9); SELECT id + (20 + 3) FROM v";

std::string explained(Words options) {
  options.insert(options.begin(), {"explain", "-e", script});
  const Finished run = graft(options);
  EXPECT_EQ(run.status, 0) << run.err;
  return run.out;
}

TEST(Explain, ShowsEachPhase) {
  EXPECT_THAT(explained({"--phase", "parsed"}), HasSubstr("UnresolvedRelation"));
  EXPECT_THAT(explained({"--phase", "analyzed"}), Not(HasSubstr("23")));
  EXPECT_THAT(explained({"--phase", "optimized"}), HasSubstr("23"));
  EXPECT_EQ(explained({"--phase", "physical"}), explained({}));
}

TEST(Explain, WritesEachPhaseAsJson) {
  for (const std::string phase : {"parsed", "analyzed", "optimized", "physical"}) {
    const auto plan = nlohmann::json::parse(explained({"--phase", phase, "--format", "json"}));
    EXPECT_EQ(plan.at("nodes").at(plan.at("root").get<size_t>()).at("tree"),
              phase == "physical" ? "Physical" : "Plan");
  }
}

TEST(Explain, WritesPlainFieldsAsPlainJson) {
  EXPECT_THAT(explained({"--format", "json"}),
              HasSubstr(R"("name":"id","type":"bigint","nullable":false)"));
}

TEST(Explain, TraceListsFirings) {
  EXPECT_THAT(
      explained({"--trace"}),
      ContainsRegex("FoldConstants in [^\n]*\\.cc:[0-9]+\\)\n  - [^\n]*20 \\+ 3.*  \\+ 23"));
  const auto traced = nlohmann::json::parse(explained({"--trace", "--format", "json"}));
  EXPECT_EQ(traced.at("plan"), nlohmann::json::parse(explained({"--format", "json"})));
  EXPECT_GT(traced.at("trace").at(0).at("line"), 0);
}

TEST(Explain, ShowsWhatItSawBeforeAnError) {
  const Words failing = {"explain", "--trace", "--analyze", "-e",
                         "SELECT (2 + 3) / id FROM range(2)"};
  const Finished text = graft(failing);
  EXPECT_EQ(text.status, 1);
  EXPECT_THAT(text.out, HasSubstr("FoldConstants in"));
  EXPECT_THAT(text.err, HasSubstr("DIVIDE_BY_ZERO"));

  Words as_json = failing;
  as_json.push_back("--format=json");
  const auto json = nlohmann::json::parse(graft(as_json).out);
  EXPECT_EQ(json.at("error").at("class"), "DIVIDE_BY_ZERO");
  EXPECT_EQ(json.at("trace").at(1).at("rule"), "FoldConstants");
}

TEST(Explain, AnalyzesAndSaysWhy) {
  EXPECT_THAT(graft({"sql", "--format", "csv", "-e", "EXPLAIN ANALYZE SELECT * FROM range(7)"}).out,
              ContainsRegex(" 7 +7 +[0-9.]+ ms  ScanExec"));
  const auto json =
      nlohmann::json::parse(explained({"--analyze", "--why", "FoldConstants", "--format", "json"}));
  EXPECT_EQ(json.at("operators").at(0).at("rows"), 9);
  EXPECT_EQ(json.at("why").at(0).at("hits").at(0).at("after"), "23");
}

TEST(Plugin, ChangesTheOptimizedPlanButNotTheAnswer) {
  const auto demo = [](Words arguments) {
    arguments.insert(arguments.end(), {"-f", "examples/rule_plugin/demo.sql", "--table",
                                       "sales=examples/rule_plugin/sales.csv"});
    const Finished run = graft(arguments);
    EXPECT_EQ(run.status, 0) << run.err;
    return run.out;
  };
  EXPECT_THAT(demo({"explain", "--phase", "optimized"}), HasSubstr("year("));
  EXPECT_THAT(demo({"explain", "--phase", "optimized", "--plugin", EXAMPLE_PLUGIN}),
              testing::AllOf(Not(HasSubstr("year(")), HasSubstr("DATE '2025-01-01'")));
  EXPECT_EQ(demo({"sql", "--plugin", EXAMPLE_PLUGIN}), demo({"sql"}));
}

TEST(Rules, ListsPhasesInOrderWithModules) {
  EXPECT_THAT(graft({"rules", "--plugin", EXAMPLE_PLUGIN}).out,
              ContainsRegex("\nanalysis\n.* analyzer\n.*\noptimization\n.* example_rule\n"
                            "(.*\n)?planning\n.*\nexecution\n"));
}

}  // namespace
}  // namespace graft::cli_test
