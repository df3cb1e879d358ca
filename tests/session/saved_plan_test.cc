#include "graft/session/saved_plan.h"

#include <absl/strings/str_replace.h>

#include <nlohmann/json.hpp>

#include "graft/algebra/algebra.h"
#include "graft/rules/handle.h"
#include "graft/session/session.h"
#include "graft/tests/algebra/random_data.h"
#include "graft/tests/session/testing.h"
#include "graft/trees/json.h"

namespace graft {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

constexpr Stage stages[] = {Stage::parsed, Stage::analyzed, Stage::optimized, Stage::physical};

// Between them, these have most kinds of node.
const char* const queries[] = {
    "SELECT a, sum(b * 1.5), count(DISTINCT s) FILTER (WHERE a > 1) FROM t WHERE b < 900 "
    "GROUP BY ROLLUP(a) ORDER BY 1 LIMIT 4",
    "SELECT lag(s) IGNORE NULLS OVER w, sum(b) FILTER (WHERE a > 1) OVER (ORDER BY b RANGE 5 "
    "PRECEDING), count(*) OVER () FROM t WINDOW w AS (PARTITION BY a ORDER BY b) ORDER BY b",
    "WITH u AS (SELECT * FROM t WHERE s LIKE '%7') SELECT u.b, r.id FROM u JOIN range(5000) r "
    "ON r.id = u.b AND r.id > u.a WHERE u.a IN (SELECT a FROM t x WHERE x.b > u.b) OR u.b = 7 "
    "ORDER BY 1",
    "SELECT transform(array(a, 2), x -> filter(array(b), y -> y > x)) FROM t ORDER BY b",
    "SELECT CASE WHEN a > 1 THEN s END, named_struct('x', array(a)).x FROM t WHERE b IN (1, 2) "
    "UNION ALL SELECT * FROM VALUES ('v', array(1, NULL)) ORDER BY 1"};

class SavedPlans : public testing::Test {
 protected:
  static void fill(Session& session) {
    session.sql(
        "CREATE TABLE t AS SELECT CAST(id % 5 AS INT) a, id b, CAST(id AS STRING) s FROM "
        "range(100)");
  }
  SavedPlans() { fill(session_); }

  std::string saved(const std::string& sql, Stage stage) {
    QueryPlans query = session_.query(sql);
    return save_plan(query, stage);
  }
  Result run(const std::string& json) { return load_plan(session_.start(), json).collect(); }
  auto fails_to_load(const char* cause) {
    return testing::AllOf(fails_with("INVALID_PLAN"),
                          testing::ThrowsMessage<Error>(HasSubstr(cause)));
  }

  Session session_{{.threads = 1, .memory_limit = size_t{256} << 20}};
};

TEST_F(SavedPlans, GiveTheSameAnswerInAnotherSession) {
  Session other;
  fill(other);
  for (const char* sql : queries) {
    const Result expected = session_.sql(sql);
    for (const Stage stage : stages) {
      const std::string json = saved(sql, stage);
      QueryPlans loaded = load_plan(other.start(), json);
      EXPECT_EQ(save_plan(loaded, stage), json);
      EXPECT_EQ(loaded.collect().rows(), expected.rows());
      EXPECT_EQ(loaded.schema().size(), expected.schema.size());
    }
  }
}

TEST_F(SavedPlans, KeepEveryValue) {
  test::RandomData random(3);
  std::vector<DataType> types = test::all_types();
  types.push_back(DataType::interval(IntervalUnit::hour, IntervalUnit::minute));
  types.push_back(DataType::named("point", DataType::structure({{"a `b`", TypeId::float64}})));
  const Job job = session_.start();
  for (const DataType type : types) {
    for (const Value& value : random.values(type, 50)) {
      const bool has_null_key = type.is(TypeId::map) && !value.is_null() &&
                                std::ranges::any_of(value.parts(), [](const Value& entry) {
                                  return entry.parts()[0].is_null();
                                });
      if (has_null_key) continue;
      const std::string json = to_json(Literal(value));
      ASSERT_NO_THROW(EXPECT_EQ(from_json(json, job.context()).tree, Literal(value))) << json;
    }
  }
}

TEST_F(SavedPlans, KeepTwoDrawsApart) {
  for (const Stage stage : stages) {
    const auto row = run(saved("SELECT rand(), rand()", stage)).rows().at(0);
    EXPECT_NE(row[0], row[1]);
  }
}

TEST_F(SavedPlans, SayWhatTheSessionLacks) {
  const std::string json = saved("SELECT upper(s) FROM t", Stage::physical);
  EXPECT_THAT([&] { run(absl::StrReplaceAll(json, {{"\"upper\"", "\"shout\""}})); },
              fails_to_load("no module provides the function `shout`"));
  EXPECT_THAT([&] { load_plan(session_.start(), json).analyzed(); },
              fails_to_load("starts from its physical plan"));
  session_.sql("DROP TABLE t");
  EXPECT_THAT([&] { run(json); }, fails_to_load("there is no table `spark_catalog.default.t`"));
  session_.sql("CREATE TABLE t (a INT, b BIGINT, other STRING)");
  EXPECT_THAT([&] { run(json); }, fails_to_load("as column 3 of t, which has other string there"));
}

struct Secret : Extension {
  static constexpr auto category = "secret";
  std::string password = "hunter2";
};
GRAFT_NODE(Guarded, Plan, (Handle<Secret>, secret), (Plan, child));

TEST_F(SavedPlans, HoldAPluginsNodeWithOnlyTheNameOfItsHandle) {
  const auto secret = std::make_shared<Secret>();
  const Plan plan = Guarded({"database", secret}, session_.query("SELECT a FROM t").analyzed());
  QueryPlans query(session_.start(), Stage::analyzed, plan);
  const std::string json = save_plan(query, Stage::analyzed);
  EXPECT_THAT(json, testing::Not(HasSubstr(secret->password)));
  EXPECT_THAT([&] { run(json); }, fails_to_load("no module provides the secret `database`"));

  Module module("vault");
  module.provide("database", secret);
  session_.add(std::move(module));
  EXPECT_EQ(load_plan(session_.start(), json).analyzed().as(Guarded)->secret.target, secret);
}

// Each change puts one value of the document in the place of another with the same key.
TEST_F(SavedPlans, SurviveAnyDamage) {
  test::RandomData random(5);
  int refused = 0;
  int answered = 0;
  for (const char* sql : queries) {
    for (const Stage stage : stages) {
      const Json intact = Json::parse(saved(sql, stage));
      std::vector<Json::json_pointer> places;
      const Json leaves = intact.flatten();
      for (const auto& [path, value] : leaves.items()) {
        if (path.ends_with("/tree") || (path.ends_with("/id") && !path.ends_with("fields/id")))
          continue;
        places.emplace_back(path);
        if (places.back().back() == "node")
          places.push_back(places.back().parent_pointer().parent_pointer());
      }
      for (int round = 0; round < 150; ++round) {
        const auto& place = places[random.below(places.size())];
        auto other = places[random.below(places.size())];
        while (round % 8 != 0 && other.back() != place.back())
          other = places[random.below(places.size())];
        Json damaged = intact;
        damaged[place] = intact[other];
        try {
          run(damaged.dump());
          ++answered;
        } catch (const Error&) {
          ++refused;
        }
      }
    }
  }
  EXPECT_GT(refused, 300);
  EXPECT_GT(answered, 300);
}

}  // namespace
}  // namespace graft
