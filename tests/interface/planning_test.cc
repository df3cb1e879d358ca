// What the planner hands to a source: parts of queries, and narrowed types.

#include "graft/algebra/plans/take_over.h"
#include "graft/session/saved_plan.h"
#include "graft/tests/interface/server.h"
#include "graft/tests/session/testing.h"

namespace graft {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using testing::UnorderedElementsAreArray;

class Pushdown : public testing::Test {
 protected:
  Pushdown() : session({.threads = 2}) { session.set("graft.validate", "true"); }

  // `t` is the server, and `plain` has its rows and takes nothing.
  void serve(std::string_view query) {
    server = std::make_shared<Server>(query);
    const auto plain = std::make_shared<Server>(*server);
    plain->filters = FilterSupport::unsupported;
    plain->prunes = false;
    plain->accepts = nullptr;
    session.register_table("t", server);
    session.register_table("plain", plain);
  }

  // Also when it is saved and loaded.
  void expect_plain_answer(const std::string& query) {
    const auto expected = session.sql("WITH t AS (FROM plain) FROM (" + query + ")").rows();
    QueryPlans plans = session.query(query);
    EXPECT_THAT(plans.collect().rows(), UnorderedElementsAreArray(expected)) << query;
    for (const Stage stage : {Stage::optimized, Stage::physical}) {
      EXPECT_THAT(load_plan(session.start(), save_plan(plans, stage)).collect().rows(),
                  UnorderedElementsAreArray(expected))
          << query;
    }
  }

  std::string plan(const std::string& query) {
    expect_plain_answer(query);
    return physical_plan(session, query);
  }

  Session session;
  std::shared_ptr<Server> server;
};

struct TakeOver : Pushdown {
  TakeOver() { serve(awkward_rows); }
};

TEST_F(TakeOver, TheLargestPartGoes) {
  EXPECT_THAT(plan("SELECT id, s FROM t LIMIT 3"), StartsWith("TakeOverExec t [id#1, s#4], runs"));
  EXPECT_THAT(plan("SELECT n, max(s) FROM t WHERE id > 3 GROUP BY n ORDER BY n LIMIT 2"),
              StartsWith("TakeOverExec"));
  EXPECT_THAT(plan("SELECT a.s, b.n FROM t a JOIN t b USING (id)"), StartsWith("TakeOverExec"));
  EXPECT_THAT(plan("SELECT * FROM (SELECT n, count(*) FROM t GROUP BY n) JOIN range(3) ON n = id"),
              AllOf(HasSubstr("HashJoinExec"), HasSubstr("runs Aggregate")));
}

TEST_F(TakeOver, AJoinThatMultipliesRowsStaysUnlessItIsSummedUp) {
  const std::string pairs = " FROM t a JOIN t b USING (b)";
  EXPECT_THAT(plan("SELECT a.id, b.id" + pairs), Not(HasSubstr("TakeOverExec")));
  EXPECT_THAT(plan("SELECT count(*)" + pairs), StartsWith("TakeOverExec"));
}

TEST_F(TakeOver, ASourceThatDeclinesStillGetsFiltersAndColumns) {
  server->accepts = [](const Plan& part) { return !contains(part, Aggregate); };
  EXPECT_THAT(plan("SELECT max(s) FROM t WHERE id > 3"), HasSubstr("ScanExec t [s#4], pushed="));
  EXPECT_THAT(plan("SELECT max(a.s) FROM t a JOIN t b USING (id)"),
              HasSubstr("TakeOverExec t [s#4], runs Project"));
}

TEST_F(TakeOver, DeclaresItsOrder) {
  const auto ordering = [&](const char* query) {
    const Physical physical = session.query(query).physical();
    EXPECT_TRUE(physical.is(TakeOverExec));
    return physical.facts().ordering.size();
  };
  EXPECT_EQ(ordering("SELECT id, n FROM t ORDER BY n, id LIMIT 5"), 2U);
  EXPECT_EQ(ordering("SELECT id FROM t LIMIT 5"), 0U);
}

TEST_F(TakeOver, OtherColumnsAreAnError) {
  server->misread = [](const Tree& part) { return Project(Exprs(), Plan(part)); };
  EXPECT_THAT([&] { session.sql("SELECT id FROM t LIMIT 1"); },
              testing::ThrowsMessage<Error>(HasSubstr("that gives (bigint), but gives ()")));
}

TEST_F(TakeOver, ASavedPlanThatIsNowDeclinedIsAnError) {
  QueryPlans plans = session.query("SELECT id FROM t LIMIT 1");
  const std::string saved = save_plan(plans, Stage::physical);
  server->accepts = [](const Plan&) { return false; };
  EXPECT_THAT([&] { load_plan(session.start(), saved).collect(); }, fails_with("INVALID_PLAN"));
}

TEST_F(TakeOver, AsksAboutNoMoreOfALongerChain) {
  size_t asked = 0;
  server->accepts = [&](const Plan& part) {
    asked += part.size();
    return false;
  };
  const auto nodes_asked_about = [&](int length) {
    std::string query = "FROM t |> SELECT id";
    for (int i = 0; i < length; ++i) query += " |> AGGREGATE max(id) AS id";
    session.set("graft.validate", "false");
    session.query(query).physical();
    return std::exchange(asked, 0);
  };
  EXPECT_EQ(nodes_asked_about(120), nodes_asked_about(240));
}

struct Fields : Pushdown {
  Fields() {
    serve(awkward_rows);
    server->accepts = nullptr;
  }

  // Of the nested columns that the scans give.
  std::string types(const std::string& query) {
    expect_plain_answer(query);
    std::string text;
    for (const auto& scan : collect(session.query(query).optimized(), Scan)) {
      for (const AttributeRef& column : scan->output) {
        if (column->type.is_nested()) text += (text.empty() ? "" : " ") + to_string(column->type);
      }
    }
    return text;
  }

  const std::string whole = "struct<a:string,b:int,c:struct<p:bigint,q:bigint>>";
};

TEST_F(Fields, AreLeftOutThroughOperators) {
  const std::string q = "struct<c:struct<q:bigint>>";
  for (const char* query : {
           "SELECT r.c.q FROM t",
           "SELECT id FROM t WHERE r.c.q < -7",
           "SELECT c.q, c.q + 1 FROM (SELECT r.c FROM t ORDER BY id LIMIT 9)",
           "SELECT id FROM t ORDER BY r.c.q, id LIMIT 30",
           "SELECT r.c.q, count(r) FROM t GROUP BY 1",
           "SELECT max_by(r, id).c.q FROM t GROUP BY n",
           "SELECT sort_array(collect_list(r.c).q) FROM t",
           "SELECT first(r, true) OVER (ORDER BY id).c.q FROM t",
           "SELECT a.r.c.q FROM t a RIGHT JOIN range(70) b ON a.id = b.id",
           "SELECT id FROM range(9) WHERE -id IN (SELECT r.c.q FROM t)",
           "SELECT sum(r.c.q) FROM t GROUP BY ROLLUP (n)",
           "SELECT transform(array(1, 2), i -> i + r.c.q) FROM t",
       }) {
    EXPECT_EQ(types(query), q) << query;
  }
  EXPECT_EQ(types("SELECT a.r.b, b.r.c.q FROM t a JOIN t b USING (id)"), "struct<b:int> " + q);
}

TEST_F(Fields, AreLeftOutOfArraysAndMaps) {
  for (const char* query : {
           "SELECT l.v FROM t",
           "SELECT get(l, 0).v, size(l), try_element_at(reverse(l), 1).v FROM t",
           "SELECT i.v FROM t LATERAL VIEW explode(l) z AS i",
           "SELECT pos, col.v FROM t, LATERAL posexplode_outer(l)",
           "SELECT v FROM t LATERAL VIEW OUTER inline(l) z",
           "SELECT transform(filter(l, i -> i.v > 'x2'), i -> i).v FROM t",
           "SELECT id FROM t WHERE exists(l, i -> exists(l, j -> i.v = j.v))",
       }) {
    EXPECT_EQ(types(query), "array<struct<v:string>>") << query;
  }
  for (const char* query : {
           "SELECT e['k'].z FROM t",
           "SELECT map_values(e).z, map_keys(e) FROM t",
           "SELECT key, value.z FROM t LATERAL VIEW explode(e) z",
           "SELECT map_entries(e).value.z FROM t",
       }) {
    EXPECT_EQ(types(query), "map<string,struct<z:bigint>>") << query;
  }
  EXPECT_EQ(types("SELECT count(*) FROM t LATERAL VIEW inline(l) z"), "array<struct<u:bigint>>");
}

TEST_F(Fields, StayWhereTheWholeIsUsed) {
  for (const char* query : {
           "SELECT r, r.b FROM t",
           "SELECT r.b FROM t ORDER BY r, id LIMIT 20",
           "SELECT r.b FROM (SELECT DISTINCT r FROM t)",
           "SELECT count(DISTINCT r) FROM t",
           "SELECT max(r).b FROM t",
           "SELECT string(r), r.b FROM t",
           "SELECT coalesce(r, named_struct('a', '', 'b', 1, 'c', r.c)).b FROM t",
           "SELECT r.b FROM (SELECT r FROM t UNION ALL SELECT NULL)",
           "SELECT zip_with(array(r), array(1), (i, j) -> i.b + j) FROM t",
       }) {
    EXPECT_EQ(types(query), whole) << query;
  }
  EXPECT_EQ(types("SELECT a.id FROM t a JOIN t b USING (r)"), whole + " " + whole);
}

TEST_F(Fields, OneStaysToTellANullStructFromOneOfNulls) {
  EXPECT_EQ(types("SELECT id, r IS NULL FROM t"), "struct<b:int>");
  EXPECT_EQ(types("SELECT id FROM t WHERE r.c IS NULL"), "struct<c:struct<p:bigint>>");
}

TEST_F(Fields, APushedFilterReadsTheSchemasType) {
  EXPECT_THAT(
      plan("SELECT r.b FROM t WHERE r.c.q < -7"),
      AllOf(HasSubstr(": struct<b:int,c:struct<q:bigint>>], pushed=["), HasSubstr(".c.q <")));
}

TEST_F(Fields, UsesOfASharedQueryAgree) {
  expect_plain_answer(
      "WITH w AS (SELECT n, max_by(r, id) AS r FROM t GROUP BY n) "
      "SELECT a.r.a, b.r.b FROM w a JOIN w b USING (n)");
}

TEST_F(Fields, NamesThatDifferOnlyInCaseStayTogether) {
  serve("SELECT named_struct('id', 1, 'ID', 2, 'z', named_struct('p', 3, 'q', 4)) AS r");
  EXPECT_EQ(types("SELECT r.z.q FROM t"), "struct<id:int,ID:int,z:struct<q:int>>");
}

TEST_F(Fields, AUsersTypeIsNeverNarrowed) {
  struct Points : Server {
    Points() : Server("SELECT 1") {}
    const Schema& schema() const override { return columns; }
    Column sample(uint32_t /*column*/) const override { return nullptr; }
    DataType point = DataType::named(
        "point", DataType::structure({{"x", TypeId::float64}, {"y", TypeId::float64}}));
    Schema columns{{"r", DataType::structure({{"a", TypeId::integer}, {"p", point}})}};
  };
  const auto points = std::make_shared<Points>();
  session.register_table("points", points);
  const Plan optimized = session.query("SELECT r.p IS NULL FROM points").optimized();
  EXPECT_EQ(collect(optimized, Scan).at(0)->output.at(0)->type,
            DataType::structure({{"p", points->point}}));
}

TEST_F(Fields, ASavedPlanCannotNarrowASourceThatDoesNotPrune) {
  QueryPlans plans = session.query("SELECT r.b FROM t");
  const std::string saved = save_plan(plans, Stage::physical);
  server->prunes = false;
  EXPECT_THAT([&] { load_plan(session.start(), saved); }, fails_with("INVALID_PLAN"));
}

}  // namespace
}  // namespace graft
