#include "graft/algebra/algebra.h"
#include "graft/session/session.h"
#include "graft/session/trace/report.h"
#include "graft/tests/session/testing.h"

namespace graft::debugging_test {

GRAFT_NODE(TwiceExec, Physical, (Physical, child));

namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

GRAFT_RULE(SwapSums) {
  GRAFT_CASE((a, b), Add(a, b)) { return Add(b, a); };
}
GRAFT_RULE(DropLongLimits) {
  GRAFT_CASE((count, child), Limit(count, _, child), when(count > 100U)) { return child; };
}
GRAFT_RULE(TakeFirstTerm) {
  GRAFT_CASE((a), Add(a = Literal(_), Literal(_))) { return a; };
}
GRAFT_RULE(DropFilterOnScan) {
  GRAFT_CASE((scan), Filter(_, scan = Scan.where())) { return scan; };
}
GRAFT_RULE(Decline) {
  GRAFT_CASE((), Limit(_, _, _)) { return {}; };
}
GRAFT_RULE_TO(ResolveAnyFilter, Plan) {
  GRAFT_CASE((child), Filter(_, child)) { return child; };
}
GRAFT_RULE(AddTwice, .order = Order::root_only) {
  GRAFT_CASE((plan), plan = any<Physical>()) { return TwiceExec(plan); };
}
GRAFT_RULE_TO(RunTwice, Operator) {
  GRAFT_CASE((child), TwiceExec(child)) {
    return [input = context.get<Execution>().prepare(child)](Sink sink) {
      input([&](Task& task, const Batch& batch, Selection rows) {
        sink(task, batch, rows);
        sink(task, batch, rows);
      });
    };
  };
}

struct Debugging : testing::Test {
  void add(const Rule& rule, const Placement& placement = {}) {
    Module module("with" + rule.name());
    module.rule(rule, placement);
    session.add(std::move(module));
  }
  std::string why(std::string_view rule, std::string_view sql, Stage stage = Stage::physical) {
    Why why(session.registry(), rule);
    session.query(sql, &why).at(stage);
    return to_string(why.verdicts().at(0));
  }

  Session session;
};

TEST_F(Debugging, TraceKeepsTheFiringsOfACycle) {
  add(SwapSums());
  Trace trace;
  EXPECT_THAT([&] { session.query("SELECT id + 1L FROM range(3)", &trace).optimized(); },
              fails_with("RULES_IN_A_CYCLE"));
  EXPECT_THAT(to_string(trace), AllOf(HasSubstr("SwapSums in optimization / Rewrites"),
                                      HasSubstr("  - (id#1 + 1L)\n  + (1L + id#1)\n"),
                                      testing::ContainsRegex("\nSwapSums +[0-9.]+ +2 +2 ")));
}

TEST_F(Debugging, TraceShowsBuiltInAnswersOnlyWhenAsked) {
  const auto traced = [&](Trace trace) {
    session.query("SELECT id FROM range(3) WHERE id > 1", &trace).physical();
    return to_string(trace);
  };
  EXPECT_THAT(traced(Trace()), Not(HasSubstr(", on demand")));
  EXPECT_THAT(traced(Trace(Trace::Answers::all)),
              HasSubstr("PlanScans in planning / Strategies, on demand"));
  add(ResolveAnyFilter(), before("ResolveFilters"));
  EXPECT_THAT(traced(Trace()), HasSubstr("ResolveAnyFilter in analysis / Clauses, on demand"));
}

TEST_F(Debugging, WhyTellsOfHitsPatternsGuardsAndBodies) {
  add(DropLongLimits());
  add(Decline());
  EXPECT_THAT(why("DropLongLimits", "SELECT * FROM range(9) LIMIT 500"),
              HasSubstr("fired 1 time."));
  EXPECT_THAT(why("DropLongLimits", "SELECT * FROM range(9) LIMIT 5"),
              AllOf(HasSubstr("`when(count > 100U)` was false"), HasSubstr("count = 5")));
  EXPECT_THAT(why("Decline", "SELECT * FROM range(9) LIMIT 5"), HasSubstr("body declined"));
  EXPECT_THAT(why("MergeFilters", "SELECT * FROM range(9) WHERE id > 1"),
              HasSubstr("at `child`: wanted `Filter(inner, child)`, found `Scan range"));
}

TEST_F(Debugging, WhyTellsWhenARuleHadNoChance) {
  EXPECT_THAT(why("MergeFilters", "SELECT 1"), HasSubstr("no Filter node appeared"));
  EXPECT_THAT(why("MergeFilters", "SELECT 1", Stage::analyzed),
              HasSubstr("optimization, never ran"));
  session.set("spark.sql.optimizer.excludedRules", "MergeFilters");
  EXPECT_THAT(why("optimizer.MergeFilters", "SELECT 1"), HasSubstr("excludes it"));
  EXPECT_THAT([&] { why("MergeFilter", "SELECT 1"); },
              testing::ThrowsMessage<Error>(HasSubstr("Did you mean `MergeFilters`?")));
}

TEST_F(Debugging, WhyNamesTheRuleThatCameFirstOrTooLate) {
  add(TakeFirstTerm());
  add(DropFilterOnScan(), before("Rewrites"));
  add(ResolveAnyFilter(), after("ResolveFilters"));
  EXPECT_THAT(why("TakeFirstTerm", "SELECT 1 + 2"),
              HasSubstr("but FoldConstants (in optimization / Subqueries) rewrote it"));
  const auto* sql = "SELECT * FROM (SELECT id AS k FROM range(9)) WHERE k > 1";
  EXPECT_THAT(why("DropFilterOnScan", sql),
              HasSubstr("PushFilters (in optimization / Rewrites) made it after"));
  EXPECT_THAT(why("ResolveAnyFilter", sql),
              HasSubstr("ResolveFilters (in analysis / Clauses) answered"));
}

TEST_F(Debugging, MeasuresEachOperatorAPluginsIncluded) {
  add(AddTwice(), after("Preparation"));
  add(RunTwice(), after("RunFilter"));
  QueryPlans query = session.query("SELECT id FROM range(10000) WHERE id % 10 = 0");
  const auto lines = measure(query).lines;
  ASSERT_EQ(lines.size(), 3);
  EXPECT_EQ(lines[0].rows, 2000);
  EXPECT_EQ(lines[0].estimated_rows, std::nullopt);
  EXPECT_EQ(lines[1].rows, 1000);
  EXPECT_THAT(lines[1].estimated_rows, testing::Optional(testing::Lt(10000)));
  EXPECT_EQ(lines[2].rows, 10000);
  EXPECT_EQ(lines[2].estimated_rows, 10000);
}

TEST_F(Debugging, EstimatesOutliveJoinFiltersAndTrimming) {
  QueryPlans query =
      session.query("SELECT count(*) FROM range(100000) a JOIN range(10) b ON a.id = b.id");
  const MeasuredPlan measured = measure(query);
  ASSERT_TRUE(contains(measured.plan, JoinFilterExec));
  for (const auto& line : measured.lines) {
    const auto rows = static_cast<double>(line.rows.value_or(0));
    EXPECT_NEAR(line.estimated_rows.value_or(-1), rows, rows / 2) << line.text;
  }
}

}  // namespace
}  // namespace graft::debugging_test
