// What SQL files cannot say: plans built by hand, plugins' rules, and generated queries.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "graft/algebra/plans/unresolved.h"
#include "graft/session/session.h"

namespace graft {
namespace {

using ::testing::ElementsAre;

GRAFT_NODE(Keep, Plan, (Expr, condition), (Plan, child));

GRAFT_RULE_TO(ResolveSize, Expr) {
  GRAFT_CASE((x), UnresolvedFunction("size_of", list(x), _, _),
             when(type_of(x).is(TypeId::string))) {
    return unresolved_call("length", {x});
  };
}

std::string repeated(std::string_view text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

class AnalyzerTest : public ::testing::Test {
 protected:
  Plan analyze(std::string_view query) { return analyze_sql(query, session_.start().context()); }
  Plan analyze(const Plan& plan) {
    return Plan(session_.start().run_phase(phases::analysis, plan));
  }
  Plan parse(std::string_view query) { return session_.start().parse(query).as(Query)->plan; }

  Error error_of(std::string_view query) {
    try {
      analyze(query);
    } catch (const Error& error) {
      return error;
    }
    return {"none", ""};
  }
  std::string_view culprit_in(std::string_view query) {
    const Origin origin = error_of(query).origin();
    return query.substr(origin.begin, origin.end - origin.begin);
  }

  Session session_{{.threads = 1}};
};

TEST_F(AnalyzerTest, LeavesAResolvedPlanAlone) {
  const Plan plan = analyze(
      "SELECT a.id, sum(b.id) FROM range(3) a LEFT JOIN range(3) b USING (id) "
      "WHERE EXISTS (SELECT 1 FROM range(2) c WHERE c.id = a.id) GROUP BY ROLLUP (1) ORDER BY 2");
  EXPECT_EQ(analyze(plan).node(), plan.node());
}

TEST_F(AnalyzerTest, DefinesEachColumnOnce) {
  const Plan plan = analyze(
      "WITH c AS (SELECT id + 1 AS n FROM range(3)) "
      "SELECT (SELECT max(n) FROM c) AS m, m + 1 FROM c x, c y "
      "WHERE (SELECT min(n) FROM c WHERE n > x.n) BETWEEN 1 AND y.n");
  std::vector<ColumnId> ids;
  const auto enter = [](const Tree&) { return true; };
  walk_up(plan, enter, [&](const Tree& node) {
    if (const auto* alias = node.as(Alias)) ids.push_back(alias->id);
    if (const auto* scan = node.as(Scan)) ids.push_back(scan->output[0]->id);
  });
  EXPECT_EQ(collect(plan, Scan, Scope::enter_nested).size(), 6);
  std::ranges::sort(ids);
  EXPECT_EQ(std::ranges::adjacent_find(ids), ids.end());
}

TEST_F(AnalyzerTest, GivesASharedSubtreeNewColumnsAtEachUse) {
  const Plan side = parse("SELECT id FROM range(3)");
  const Plan plan = analyze(UnresolvedJoin(JoinType::inner, side, side, Expr(), {}, false));
  EXPECT_EQ(output_ids(plan).size(), 2);
}

TEST_F(AnalyzerTest, ResolvesAPluginsNode) {
  const Expr condition = LessThan(UnresolvedColumn(NameParts{"r", "id"}), Literal(2));
  const Plan plan = analyze(Keep(condition, SubqueryAlias({"r"}, {}, parse("FROM range(3)"))));
  EXPECT_EQ(to_string(plan.as(Keep)->condition, Detail::brief), "(id < CAST(2 AS BIGINT))");
}

TEST_F(AnalyzerTest, AsksAPluginsRuleOnceTheArgumentsHaveTypes) {
  Module module("sizes");
  module.rule(ResolveSize(), before("ResolveFunctions"));
  session_.add(std::move(module));
  EXPECT_THAT(to_schema(output_of(analyze("SELECT size_of(a || 'b') AS n FROM VALUES ('a') t(a)"))),
              ElementsAre(Field{"n", TypeId::integer, false}));
  EXPECT_EQ(error_of("SELECT size_of(1)").error_class(), "UNRESOLVED_ROUTINE");
}

TEST_F(AnalyzerTest, PointsAtTheCulprit) {
  EXPECT_EQ(culprit_in("SELECT 1 + r.idd FROM range(3) r"), "r.idd");
  EXPECT_EQ(culprit_in("SELECT 2 * (id + true) FROM range(3)"), "id + true");
  EXPECT_EQ(culprit_in("SELECT 1 + ID, count(*) FROM range(3)"), "ID");
  EXPECT_EQ(culprit_in("SELECT 1 FROM range(3) WHERE 1 < max(id)"), "max(id)");
  EXPECT_EQ(culprit_in("SELECT 1 FROM range(3), no.such t"), "no.such");
  EXPECT_EQ(culprit_in("SELECT 1, FROM range(3)"), "FROM");
}

TEST_F(AnalyzerTest, TakesLongChains) {
  const int terms = 100'000;
  const Plan sum = analyze("SELECT 0" + repeated(" + id", terms) + " AS n FROM range(3)");
  EXPECT_EQ(collect(sum, Add).size(), terms);
  const Plan all = analyze("SELECT 1" + repeated(" UNION ALL SELECT 2L", 1000));
  EXPECT_EQ(all.as(Union)->inputs.size(), 1001);
}

TEST_F(AnalyzerTest, RefusesWhatIsPastItsLimits) {
  const auto nested = [](int levels) {
    return "SELECT " + repeated("(SELECT ", levels) + "1" + repeated(")", levels);
  };
  EXPECT_EQ(error_of(nested(249)).error_class(), "none");
  EXPECT_EQ(error_of(nested(251)).error_class(), "QUERY_TOO_COMPLEX");
  EXPECT_EQ(error_of("SELECT " + repeated("(", 300'000)).error_class(),
            "FAILED_TO_PARSE_TOO_COMPLEX");

  std::string doubling = "WITH c0 AS (SELECT 1)";
  for (int i = 0; i < 50; ++i) {
    doubling += fmt::format(", c{1} AS (TABLE c{0} UNION ALL TABLE c{0})", i, i + 1);
  }
  EXPECT_EQ(error_of(doubling + " TABLE c50").error_class(), "none");
  EXPECT_EQ(error_of("SELECT (" + doubling + " TABLE c50)").error_class(), "QUERY_TOO_COMPLEX");
}

TEST_F(AnalyzerTest, FindsTheEndOfAStatement) {
  const auto parser = sql_parser(session_.registry());
  EXPECT_EQ(parser->statement_length("SELECT 1; SELECT 2;"), 9);
  for (const char* unfinished : {"SELECT ';", "SELECT '\\';", "SELECT `;", "/* /* */ ;", "-- ;"}) {
    EXPECT_EQ(parser->statement_length(unfinished), std::nullopt) << unfinished;
  }
}

}  // namespace
}  // namespace graft
