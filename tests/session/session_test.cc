#include "graft/session/session.h"

#include <thread>
#include <vector>

#include "graft/tests/session/testing.h"

namespace graft {
namespace {

using testing::HasSubstr;

Value only_value(const Result& result) { return result.rows().at(0).at(0); }

TEST(Session, ResultOutlivesItsSession) {
  const Result result =
      Session().sql("SELECT id, 'a string too long to be inline' s FROM range(2)");
  EXPECT_EQ(result.schema.at(1).name, "s");
  EXPECT_EQ(result.row_count(), 2);
  EXPECT_EQ(result.rows().at(1),
            (std::vector<Value>{int64_t{1}, "a string too long to be inline"}));
}

TEST(Session, ParametersStayValues) {
  Session session;
  const std::string text = "'; DROP TABLE t; --";
  EXPECT_EQ(only_value(session.sql("SELECT ? || ?", {.positional = {text, "?"}})), text + "?");
  EXPECT_EQ(only_value(session.sql("SELECT :n + :n", {.named = {{"n", 21}}})), Value(42));
  EXPECT_THAT([&] { session.sql("SELECT ?, ?", {.positional = {1}}); },
              fails_with("UNBOUND_SQL_PARAMETER"));
}

TEST(Session, PhasesRunOnlyWhenAskedFor) {
  Session session;
  QueryPlans query = session.query("SELECT * FROM missing");
  EXPECT_FALSE(resolved(query.parsed()));
  EXPECT_THAT([&] { query.analyzed(); }, fails_with("TABLE_OR_VIEW_NOT_FOUND"));
  EXPECT_THAT([&] { session.query("DROP TABLE t"); }, fails_with("NOT_A_QUERY"));
  EXPECT_THAT([&] { session.sql("-- nothing"); }, fails_with("PARSE_EMPTY_STATEMENT"));
}

TEST(Session, QueryKeepsTheTableThatItWasAnalyzedOver) {
  Session session;
  session.sql("CREATE TABLE t AS SELECT 1 a");
  QueryPlans query = session.query("SELECT * FROM t");
  query.analyzed();
  session.sql("INSERT INTO t VALUES (2)");
  EXPECT_EQ(query.collect().row_count(), 1);
}

TEST(Session, CacheIsEagerAndUncacheRestoresTheSource) {
  Session session;
  const auto sevens = std::make_shared<Sevens>(3);
  session.register_table("t", sevens);
  session.sql("CACHE TABLE t");
  EXPECT_EQ(sevens->scans, 1);
  EXPECT_EQ(only_value(session.sql("SELECT sum(n) FROM t")), Value(int64_t{21}));
  EXPECT_EQ(sevens->scans, 1);
  session.sql("UNCACHE TABLE t");
  session.sql("SELECT * FROM t");
  EXPECT_EQ(sevens->scans, 2);
}

TEST(Session, RegisteringATableAgainDropsCachesOfIt) {
  Session session;
  session.register_table("t", std::make_shared<Sevens>(1));
  session.sql("CACHE TABLE v AS SELECT * FROM t");
  session.register_table("T", std::make_shared<Sevens>(2));
  EXPECT_EQ(session.sql("SELECT * FROM v").row_count(), 2);
}

TEST(Session, CancelEndsOnlyTheRunningStatement) {
  Session session;
  session.register_table("endless", std::make_shared<Sevens>(SIZE_MAX, [&] { session.cancel(); }));
  EXPECT_THAT([&] { session.sql("SELECT sum(n) FROM endless"); }, fails_with("QUERY_CANCELLED"));
  EXPECT_EQ(only_value(session.sql("SELECT 1")), Value(1));
}

TEST(Session, StatementOverTheMemoryLimitFailsAndFreesItsMemory) {
  Session session({.threads = 1, .memory_limit = 16 << 20});
  EXPECT_THROW(session.sql("SELECT * FROM range(10000000) ORDER BY -id"), Error);
  EXPECT_EQ(session.sql("SELECT * FROM range(100000)").row_count(), 100'000);
}

TEST(Session, InsertsFromSeveralThreadsAreAllKept) {
  Session session;
  session.sql("CREATE TABLE t (a INT)");
  std::vector<std::jthread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&] {
      for (int j = 0; j < 25; ++j) {
        session.sql("INSERT INTO t VALUES (1)");
        EXPECT_GT(session.sql("SELECT * FROM t").row_count(), j);
      }
    });
  }
  threads.clear();
  EXPECT_EQ(session.sql("SELECT * FROM t").row_count(), 100);
}

TEST(Session, ExplainGivesOnePlanColumn) {
  Session session;
  const Result simple = session.sql("EXPLAIN SELECT * FROM range(3)");
  EXPECT_EQ(simple.schema, (Schema{{"plan", TypeId::string, false}}));
  EXPECT_THAT(only_value(simple).bytes(), testing::StartsWith("== Physical Plan ==\n"));
  EXPECT_THAT(only_value(session.sql("EXPLAIN EXTENDED SELECT 1")).bytes(),
              HasSubstr("== Optimized Logical Plan ==\n"));
}

GRAFT_NODE(Greet, Statement, (std::string, name));

GRAFT_RULE_TO(RunGreet, Outcome) {
  GRAFT_CASE((name), Greet(name)) {
    return Result::of_rows({{"greeting", TypeId::string}}, {{"Hello, " + name}});
  };
}

TEST(Session, ModuleAddsAStatement) {
  Session session;
  EXPECT_THAT([&] { session.start().execute(Greet("you")); },
              fails_with("UNSUPPORTED_FEATURE.STATEMENT"));
  Module module("greeter");
  module.rule(RunGreet(), inside("Statements"));
  session.add(std::move(module));
  EXPECT_EQ(only_value(session.start().execute(Greet("you"))), Value("Hello, you"));
}

}  // namespace
}  // namespace graft
