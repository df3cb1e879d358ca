#include "graft/algebra/plans/dependencies.h"

#include <gtest/gtest.h>

#include <random>

#include "graft/algebra/algebra.h"
#include "graft/session/saved_plan.h"
#include "graft/session/session.h"

namespace graft {
namespace {

GRAFT_NODE(Numbered, Plan, (Attributes, output), (Plan, child));
GRAFT_BEHAVIOUR(Numbered) {
  facts.output.push_back(node->output[0]);
  facts.derive_dependencies = [](const Plan& plan) {
    Dependencies known = dependencies(plan.as(Numbered)->child);
    known.add_columns(output_ids(plan));
    known.add_key(ColumnSet(plan.as(Numbered)->output));
    return known;
  };
}

// Queries with the columns a, b and c, over tables whose few values make rows agree often.
class RandomQueries {
 public:
  std::string table() {
    std::string rows;
    const bool has_key = pick({"yes", "no"}) == "yes";
    for (size_t i = 0, count = 1 + random_() % 4; i < count; ++i) {
      rows += fmt::format("{}({}, {}, {})", i == 0 ? "" : ", ",
                          has_key ? std::to_string(i) : value(), value(), value());
    }
    return rows;
  }

  std::string query(int depth) {
    if (depth == 0) return pick({"t", "u", "t", "u", "(SELECT 1 a, CAST(NULL AS INT) b, 0 c)"});
    const std::string shape = pick({
        "SELECT {2} a, {3} b, c FROM {0} x",
        "SELECT * FROM {0} x WHERE {2} = {3}",
        "SELECT * FROM {0} x WHERE {2} IS NULL",
        "SELECT a, max(b) b, min(c) c FROM {0} x GROUP BY a",
        "SELECT a, b, max(c) c FROM {0} x GROUP BY a, b",
        "SELECT a, b, max(c) c FROM {0} x GROUP BY ROLLUP (a, b)",
        "SELECT a, b, row_number() OVER (PARTITION BY a ORDER BY b) c FROM {0} x",
        "SELECT a, b, explode(array(c, 1)) c FROM {0} x",
        "SELECT a, b, 0 c FROM {0} x UNION ALL SELECT a, b, 1 FROM {1} y",
        "SELECT x.a, y.a b, y.b c FROM {0} x {4} JOIN {1} y ON {5}",
        "SELECT x.b a, x.a b, y.c FROM {0} x {4} JOIN {1} y ON {5}",
        "SELECT x.a, x.c b, y.a c FROM {0} x {4} JOIN {1} y ON {5} AND {6}",
        "SELECT x.* FROM {0} x {4} JOIN {1} y ON {5}",
        "SELECT x.a, z.* FROM {0} x, LATERAL (SELECT a b, b c FROM {1} y WHERE {5}) z",
    });
    const std::array parts = {query(depth - 1),
                              query(random_() % depth),
                              operand(),
                              operand(),
                              pick({"", "LEFT", "RIGHT", "FULL"}),
                              match(),
                              match()};
    return fmt::format(fmt::runtime("(" + shape + ")"), parts[0], parts[1], parts[2], parts[3],
                       parts[4], parts[5], parts[6]);
  }

 private:
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  std::string value() { return pick({"0", "1", "2", "NULL"}); }
  std::string operand() { return pick({"a", "b", "c", "1", "a + 1", "a + b", "coalesce(a, 0)"}); }
  std::string match() {
    return pick({"x.a = y.a", "x.b = y.a", "x.a = y.b", "x.b <=> y.a", "x.a <=> y.a", "y.a = 1",
                 "x.c = 1", "x.a < y.a", "x.b = y.a + 1"});
  }

  std::mt19937 random_{7};
};

using Rows = std::vector<std::vector<Value>>;

// Counts the claims that say something, and fails on one that the rows refute.
size_t check_claims(const Plan& plan, const Rows& rows) {
  const Attributes& output = output_of(plan);
  size_t claims = 0;
  for (unsigned subset = 0; subset < 1U << output.size(); ++subset) {
    ColumnSet given;
    for (size_t i = 0; i < output.size(); ++i) {
      if ((subset >> i & 1) != 0) given.insert(output[i]->id);
    }
    const bool is_key = dependencies(plan).is_key(given);
    const ColumnSet decided = dependencies(plan).closure(given) & output_ids(plan);
    claims += is_key || decided != given ? 1 : 0;
    for (size_t first = 0; first < rows.size(); ++first) {
      for (size_t second = 0; second < first; ++second) {
        ColumnSet agreeing;
        for (size_t i = 0; i < output.size(); ++i) {
          if (rows[first][i] == rows[second][i]) agreeing.insert(output[i]->id);
        }
        if (!agreeing.includes(given)) continue;
        EXPECT_TRUE(!is_key && agreeing.includes(decided)) << "columns " << subset;
      }
    }
  }
  return claims;
}

Rows sorted(Rows rows) {
  std::ranges::sort(rows, [](const auto& a, const auto& b) {
    return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end(), compare) <
           0;
  });
  return rows;
}

TEST(Dependencies, HoldForTheRowsAndChangeNoAnswer) {
  Session session({.threads = 1});
  session.set("graft.planner.prefer", "CarryDecidedKeys");
  RandomQueries random;
  size_t claims = 0;
  for (int trial = 0; trial < 1500 && !HasFailure(); ++trial) {
    for (const char* name : {"t", "u"}) {
      if (trial % 20 != 0) break;
      session.sql(fmt::format("DROP TABLE IF EXISTS {}", name));
      session.sql(fmt::format("CREATE TABLE {} (a INT, b INT, c INT)", name));
      session.sql(fmt::format("INSERT INTO {} VALUES {}", name, random.table()));
    }
    const std::string sql = "SELECT * FROM " + random.query(1 + trial % 3);
    SCOPED_TRACE(sql);
    session.set("spark.sql.optimizer.excludedRules",
                "EliminateSelfJoins,EliminateAggregates,PruneSortKeys,PruneGroupingKeys,"
                "EliminateUnreadJoins,EliminateUnseenDistincts,SimplifyUnmatchedJoins,"
                "SimplifyRanges,CarryDecidedKeys,InferFromEqualities,PruneGroupingSets");
    const Rows rows = sorted(session.sql(sql).rows());
    session.set("spark.sql.optimizer.excludedRules", "");
    QueryPlans query = session.query(sql);
    claims += check_claims(query.analyzed(), rows) + check_claims(query.optimized(), rows);
    EXPECT_EQ(sorted(query.collect().rows()), rows);
  }
  EXPECT_GT(claims, 5000);
}

TEST(Dependencies, ComeFromAPluginsNodeThroughADeepPlan) {
  Context context;
  const AttributeRef value = new_attribute({"value", TypeId::integer}, context);
  const AttributeRef number = new_attribute({"number", TypeId::integer}, context);
  const Expr row = Tuple(Exprs{Literal(1)});
  Plan plan = Numbered(Attributes{number}, Values(Attributes{value}, Exprs{row, row}));
  for (int i = 0; i < 100'000; ++i) plan = Filter(IsNotNull(value), plan);
  EXPECT_TRUE(dependencies(plan).is_key(ColumnSet({number})));
  EXPECT_FALSE(dependencies(plan).is_key(ColumnSet({value})));
}

TEST(Dependencies, OfATableAreNotSavedInAPlan) {
  for (const Stage stage : {Stage::optimized, Stage::physical}) {
    Session session({.threads = 1});
    session.sql("CREATE TABLE t AS SELECT id FROM range(3)");
    QueryPlans query = session.query("SELECT DISTINCT id FROM t");
    ASSERT_FALSE(contains(query.optimized(), Aggregate));
    const std::string saved = save_plan(query, stage);
    session.sql("INSERT INTO t VALUES (1)");
    EXPECT_EQ(load_plan(session.start(), saved).collect().rows().size(), 3);
  }
}

}  // namespace
}  // namespace graft
