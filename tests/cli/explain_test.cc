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
