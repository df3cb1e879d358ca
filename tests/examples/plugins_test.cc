// The example plugins, each in both tiers.

#include <fstream>
#include <sstream>

#include "graft/algebra/interfaces/syntax.h"
#include "graft/session/saved_plan.h"
#include "graft/tests/examples/testing.h"

namespace graft {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Examples : public testing::TestWithParam<const char*> {
 protected:
  Examples() {
    session.set("graft.validate", "true");
    session.set("graft.codegen", GetParam());
    session.sql(
        "CREATE TABLE t AS SELECT * FROM VALUES (1, 2, 'a'), (2, 0, 'b'), (3, NULL, 'c'), "
        "(4, 1, 'd'), (5, -1, 'e') AS v(k, n, s)");
  }

  void load(std::string_view name) { load_example(session, name); }
  Lines rows(std::string_view sql) { return lines_of(session.sql(sql)); }
  Plan optimized(std::string_view sql) { return session.query(sql).optimized(); }
  std::string shown(std::string_view sql) { return outline(optimized(sql)); }

  // The error's class, and the text that it points at.
  std::string failure(std::string_view sql) {
    try {
      session.sql(sql);
    } catch (const Error& error) {
      const Origin at = error.origin();
      return fmt::format("{} at {}", error.error_class(), sql.substr(at.begin, at.end - at.begin));
    }
    return "none";
  }

  Session session{{.threads = 2}};
};
INSTANTIATE_TEST_SUITE_P(Tiers, Examples, testing::Values("never", "always"),
                         [](const auto& tier) { return tier.param; });

TEST_P(Examples, RulesRunWhereTheyArePlaced) {
  load("placement");
  EXPECT_EQ(rows("SELECT (SELECT dummy FROM dual)"), Lines{"'X'"});
  const auto* nested = "SELECT abs(-abs(n)), trim(trim(s)) FROM t WHERE k = 5";
  EXPECT_EQ(collect(optimized(nested), Call).size(), 2U);
  EXPECT_EQ(rows(nested), Lines{"1 'e'"});
  EXPECT_TRUE(contains(session.query("FROM t ORDER BY k").physical(), SortExec));
  session.set("client.sorts", "true");
  EXPECT_FALSE(contains(session.query("FROM t ORDER BY k").physical(), SortExec));
  EXPECT_EQ(rows("SELECT k FROM t ORDER BY k DESC LIMIT 1"), Lines{"5"});
}

TEST_P(Examples, ACheckPointsAtWhatItRefuses) {
  load("analysis_check");
  EXPECT_EQ(failure("SELECT (SELECT max(k) FROM t WHERE k / 10 = 0.3)"),
            "FLOAT_EQUALITY at k / 10 = 0.3");
  EXPECT_EQ(rows("SELECT s FROM t WHERE k = 3"), Lines{"'c'"});
}

TEST_P(Examples, AnExpressionNodeIsTypedRewrittenAndRun) {
  load("expression_node");
  const auto* twice = "SELECT clamp(clamp(n, 0, 1), 0, 1) FROM t";
  EXPECT_EQ(rows(twice), (Lines{"0L", "0L", "1L", "1L", "NULL"}));
  EXPECT_THAT(shown(twice), AllOf(HasSubstr("Clamp("), Not(HasSubstr("Clamp(Clamp("))));
  EXPECT_EQ(rows("SELECT clamp(sum(k), 0, 9) FROM t"), Lines{"9L"});
  EXPECT_EQ(failure("SELECT clamp(s, 0, 1) FROM t"),
            "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE at clamp(s, 0, 1)");
}

TEST_P(Examples, ALogicalNodeRuns) {
  load("logical_node");
  EXPECT_EQ(rows("SELECT t.k, i FROM t REPEAT (n) AS i"), (Lines{"1 1L", "1 2L", "4 1L"}));
  EXPECT_EQ(rows("SELECT count(*), max(i) FROM t x REPEAT (x.n * 5000) AS i"),
            Lines{"15000L 10000L"});
  EXPECT_EQ(rows("SELECT i FROM t REPEAT (1e15) AS i LIMIT 2"), (Lines{"1L", "2L"}));
  EXPECT_EQ(rows("SELECT repeat.k FROM t repeat WHERE repeat(s, 2) = 'aa'"), Lines{"1"});
  session.sql("CREATE VIEW v AS FROM t REPEAT (n) AS i");
  EXPECT_EQ(rows("SELECT count(*) FROM v a JOIN v b ON a.i < b.i"), Lines{"2L"});
}

TEST_P(Examples, BuiltInRulesPruneAndPushThroughALogicalNode) {
  load("logical_node");
  const auto* sql = "SELECT k FROM t REPEAT (n) AS i WHERE k < 4 AND i > 1";
  const Plan plan = optimized(sql);
  const auto filters = collect(plan, Filter);
  ASSERT_EQ(filters.size(), 2U);
  EXPECT_TRUE(filters[0]->condition.is(GreaterThan));
  EXPECT_EQ(filters[0]->child.kind().name, "Repeat");
  EXPECT_TRUE(filters[1]->condition.is(LessThan));
  EXPECT_TRUE(filters[1]->child.is(Scan));
  EXPECT_EQ(collect(plan, Scan).at(0)->ordinals, (Ordinals{0, 1}));
  EXPECT_EQ(rows(sql), Lines{"1"});
}

TEST_P(Examples, ALogicalNodeSurvivesJoinOrderingUnnestingAndSaving) {
  load("logical_node");
  const std::vector<std::pair<const char*, Lines>> cases = {
      {"SELECT a.s, c.s FROM t a, t c, t b REPEAT (b.n) AS i WHERE a.k = b.k AND c.k = i",
       {"'a' 'a'", "'a' 'b'", "'d' 'a'"}},
      {"SELECT k, (SELECT count(*) FROM (FROM t WHERE k = o.k) REPEAT (n) AS i) FROM t o",
       {"1 2L", "2 0L", "3 0L", "4 1L", "5 0L"}},
      {"SELECT k FROM t o WHERE EXISTS (FROM t REPEAT (o.n) AS i WHERE i = 2)", {"1"}},
      {"SELECT k FROM t WHERE k IN (SELECT i FROM t REPEAT (n) AS i)", {"1", "2"}},
      {"SELECT i FROM t REPEAT ((SELECT max(n) FROM t)) AS i WHERE k = 3", {"1L", "2L"}},
  };
  for (const auto& [sql, expected] : cases) {
    SCOPED_TRACE(sql);
    EXPECT_EQ(rows(sql), expected);
    for (const Stage stage : {Stage::parsed, Stage::analyzed, Stage::optimized, Stage::physical}) {
      QueryPlans query = session.query(sql);
      EXPECT_EQ(lines_of(load_plan(session.start(), save_plan(query, stage)).collect()), expected);
    }
  }
}

class Firings : public Tracer {
 public:
  void fired(const Attempt& attempt, const Case&, const Tree&, const Tree&) override {
    rules.push_back(attempt.step.rule.name());
  }
  Lines rules;
};

TEST_P(Examples, ALoweringRuleCompilesItsNode) {
  load("logical_node");
  Firings firings;
  session.query("FROM t REPEAT (n) AS i", &firings).collect();
  EXPECT_EQ(std::ranges::count(firings.rules, "LowerCopies") > 0,
            GetParam() == std::string("always"));
}

TEST_P(Examples, NewSyntaxStandsWhereItWasClaimed) {
  load("syntax");
  EXPECT_EQ(rows("peek t").size(), 3U);
  EXPECT_THAT(rows("EXPLAIN PEEK t").at(0), HasSubstr("LimitExec"));
  EXPECT_EQ(rows("SELECT Convert(string, 1 + 2) || 'x'"), Lines{"'3x'"});
  EXPECT_EQ(rows("SELECT k FROM t ORDER BY k DESC FETCH FIRST 2 ROWS ONLY"), (Lines{"4", "5"}));
  EXPECT_EQ(rows("SELECT count(*) FROM (FROM t FETCH FIRST 1 ROW ONLY)"), Lines{"1L"});
  EXPECT_EQ(rows("SELECT ((SELECT 7) FETCH FIRST 1 ROW ONLY)"), Lines{"7"});
  EXPECT_EQ(rows("SELECT `convert`, convert, peek fetch FROM VALUES (1, 2) v(convert, peek)"),
            Lines{"1 1 2"});
}

TEST_P(Examples, ErrorsInNewSyntaxKeepTheirPositions) {
  load("syntax");
  EXPECT_EQ(failure("FROM t FETCH FIRST 2 COLUMNS ONLY"), "PARSE_SYNTAX_ERROR at COLUMNS");
  EXPECT_EQ(failure("PEEK nothing"), "TABLE_OR_VIEW_NOT_FOUND at PEEK nothing");
  EXPECT_THAT(failure("SELECT CONVERT(int, kk) FROM t"), testing::EndsWith(" at kk"));
  EXPECT_EQ(failure("SELECT CONVERT(int, s) FROM t"), "CAST_INVALID_INPUT at CONVERT(int, s)");
  EXPECT_EQ(failure("`PEEK` t"), "PARSE_SYNTAX_ERROR at `PEEK`");
}

TEST_P(Examples, TwoPluginsCannotClaimOneKeyword) {
  load("syntax");
  Module rival("rival");
  claim_keyword(rival, "Peek", {.expression = [](SqlCursor&) { return Literal(1); }});
  EXPECT_THAT([&] { session.add(rival); }, testing::ThrowsMessage<Error>(AllOf(
                                               HasSubstr("keyword peek"), HasSubstr("module rival"),
                                               HasSubstr("module syntax"))));
}

TEST_P(Examples, AMaterializedViewAnswersWhatItHolds) {
  load("materialized_view");
  session.sql("CREATE MATERIALIZED VIEW high AS SELECT s AS name, k FROM t WHERE k > 2");
  session.sql("CREATE MATERIALIZED VIEW sums AS SELECT s, sum(k + n) FROM t GROUP BY s");
  const auto answer = [&](std::string_view sql) {
    Lines found = rows(sql);
    found.push_back(collect(optimized(sql), Scan).at(0)->relation.name);
    return found;
  };
  EXPECT_EQ(answer("SELECT s FROM t WHERE k IN (3, 5)"), (Lines{"'c'", "'e'", "high"}));
  EXPECT_EQ(answer("SELECT sum(k) FROM t WHERE 4 <= k AND s < 'z'"), (Lines{"9L", "high"}));
  EXPECT_EQ(answer("SELECT max(x) FROM (SELECT s, sum(n + k) x FROM t GROUP BY s)"),
            (Lines{"5L", "sums"}));
  EXPECT_EQ(answer("SELECT count(*) FROM t WHERE k >= 2"), (Lines{"4L", "t"}));
  EXPECT_EQ(answer("SELECT n FROM t WHERE k = 4"), (Lines{"1", "t"}));

  session.sql("INSERT INTO t VALUES (6, 6, 'f')");
  EXPECT_EQ(answer("SELECT s FROM t WHERE k > 5"), (Lines{"'f'", "t"}));
  session.sql("DROP VIEW high");
  session.sql("CREATE MATERIALIZED VIEW high AS FROM t WHERE k > 2");
  EXPECT_EQ(answer("SELECT n FROM t WHERE k > 5"), (Lines{"6", "high"}));
  EXPECT_EQ(answer("SELECT * FROM t WHERE k > 5"), (Lines{"6 6 'f'", "high"}));
  session.sql("DROP VIEW high");
  EXPECT_EQ(answer("SELECT n FROM t WHERE k > 5"), (Lines{"6", "t"}));
}

TEST_P(Examples, DecimalAggregatesChangesNoAnswer) {
  // Groups of 32 and 160 give averages that end in an exact half. The last group's average lies so
  // near to a half that a double rounds it the wrong way.
  session.sql(
      "CREATE TABLE d AS SELECT int(sqrt(id)) g, "
      "  decimal(id * 7919 % 20011 - 10000) / 100 x FROM range(20000) "
      "UNION ALL SELECT -1, if(id = 0, 0.01, 0) FROM range(32) "
      "UNION ALL SELECT -2, if(id = 0, -0.03, 0) FROM range(160) "
      "UNION ALL SELECT -3, NULL "
      "UNION ALL SELECT -4, if(id = 0, 999999.99, 999999.98) FROM range(20001)");
  session.sql("CREATE VIEW p AS SELECT g, CAST(x AS decimal(8, 2)) x, x AS wide FROM d");
  const Lines queries = {
      "SELECT g, sum(x), avg(x), sum(wide), avg(wide) FROM p GROUP BY g",
      "SELECT sum(DISTINCT x), avg(DISTINCT x), avg(x) FILTER (WHERE g > 9) FROM p",
      "SELECT sum(x), avg(x) FROM p WHERE g > 1000",
      "SELECT g FROM p o WHERE g = -1 AND x > (SELECT avg(x) FROM p WHERE g = o.g)"};
  std::vector<Lines> expected;
  for (const std::string& sql : queries) expected.push_back(rows(sql));
  load("decimal_aggregates");
  for (size_t i = 0; i < queries.size(); ++i) EXPECT_EQ(rows(queries[i]), expected[i]);

  for (const auto& call : collect(optimized("SELECT sum(x), avg(x) FROM p"), AggregateCall)) {
    EXPECT_EQ(type_of(call), DataType(TypeId::bigint));
  }
  EXPECT_THAT(shown("SELECT sum(CAST(x AS decimal(9, 2))) FROM p"), Not(HasSubstr("unscaled")));
}

TEST_P(Examples, MergeFiltersStandsInForTheBuiltInRule) {
  const auto* sql = "SELECT k FROM (FROM t WHERE n > 0) WHERE 4 / n > 2";
  session.set("spark.sql.optimizer.excludedRules", "MergeFilters");
  EXPECT_EQ(collect(optimized(sql), Filter).size(), 2U);
  load("merge_filters");
  EXPECT_EQ(collect(optimized(sql), Filter).size(), 1U);
  EXPECT_EQ(rows(sql), Lines{"4"});
  session.set("spark.sql.optimizer.excludedRules", "MergeFilters, merge_filters.MergeFilters");
  EXPECT_EQ(collect(optimized(sql), Filter).size(), 2U);
}

std::string source_file(const std::string& path) {
  std::stringstream text;
  text << std::ifstream(SOURCE_FOLDER "/" + path).rdbuf();
  return text.str();
}

TEST(ShortRules, AreInTheManualAsTheyAreBuilt) {
  for (const auto& [name, most_lines] :
       {std::pair{"merge_filters", 5}, {"decimal_aggregates", 12}}) {
    const std::string source = source_file(fmt::format("examples/{0}/{0}.cc", name));
    const size_t start = source.find("GRAFT_RULE(");
    const std::string rule = source.substr(start, source.find("\n}\n", start) + 3 - start);
    EXPECT_LE(std::ranges::count(rule, '\n'), most_lines);
    EXPECT_THAT(source_file("docs/extending.md"), HasSubstr(rule));
  }
}

// Its output and its errors.
std::string run_embedder(std::string_view environment, std::string_view sql) {
  const std::string command = fmt::format("{} '{}' '{}' 2>&1", environment, EMBEDDER, sql);
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
  std::string text;
  for (int c = 0; (c = std::fgetc(pipe.get())) != EOF;) text += static_cast<char>(c);
  return text;
}

TEST(Embedder, RunsOptimizedPlansWithoutArrowOrLlvm) {
  const auto* sql =
      "SELECT r.name, moons * 2 FROM planets p, rovers r WHERE p.name = planet AND moons > 1 - 1 "
      "ORDER BY 1 LIMIT 5";
  EXPECT_EQ(run_embedder("", sql), "'Curiosity', 4\n'Spirit', 4\n");
  EXPECT_THAT(run_embedder("", "FROM planet"), HasSubstr("Did you mean `planets`?"));
  // The dynamic loader names each library that it maps.
  EXPECT_THAT(run_embedder("LD_DEBUG=files", sql),
              AllOf(HasSubstr("liboptimizer.so"), Not(HasSubstr("libarrow")),
                    Not(HasSubstr("libLLVM")), Not(HasSubstr("libcodegen"))));
}

}  // namespace
}  // namespace graft
