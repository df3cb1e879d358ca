#include <set>

#include "graft/tests/examples/testing.h"

namespace graft {
namespace {

using testing::HasSubstr;

constexpr auto setting = "spark.sql.optimizer.excludedRules";

// Small tables in the shape of TPC-H's, and queries in the shapes of its own.
const Lines tables = {
    "CREATE TABLE customer AS SELECT id c_key, concat('c', id) c_name, int(id % 5) c_nation "
    "FROM range(30)",
    "CREATE TABLE orders AS SELECT id o_key, id * 7 % 25 o_customer, "
    "date_add(DATE '1995-01-01', int(id * 9)) o_date FROM range(80)",
    "CREATE TABLE lineitem AS SELECT id * 3 % 80 l_order, id % 11 l_part, "
    "nullif(int(id % 13), 0) l_quantity, CAST(id * 1.37 AS decimal(12, 2)) l_price, "
    "if(id % 3 = 0, 'AIR', 'SHIP') l_mode FROM range(250)"};

// NOLINTBEGIN(bugprone-suspicious-missing-comma): each query takes several lines.
const Lines queries = {
    "SELECT l_mode, sum(l_price * (1 - 0.05)), avg(l_price), count(*) FROM lineitem "
    "WHERE l_quantity BETWEEN 2 AND '9' AND NOT l_part IN (1, 2) GROUP BY 1 ORDER BY 1",
    "SELECT c_name, sum(l_price) s FROM customer, orders, lineitem WHERE c_key = o_customer "
    "AND l_order = o_key AND o_date < DATE '1995-01-01' + INTERVAL 1 YEAR AND c_name LIKE 'c1%' "
    "GROUP BY c_name ORDER BY s DESC, c_name LIMIT 3",
    "SELECT count(*) FROM orders WHERE EXISTS (SELECT * FROM lineitem WHERE l_order = o_key "
    "AND l_quantity > 10) AND NOT EXISTS (FROM customer WHERE c_key = o_customer AND c_nation = 1)",
    "SELECT n, count(*) FROM (SELECT c_key, count(o_key) n FROM customer LEFT JOIN orders "
    "ON c_key = o_customer AND year(o_date) = 1995 GROUP BY c_key) GROUP BY n",
    "SELECT sum(CASE WHEN l_mode = 'AIR' OR l_quantity IS NULL THEN l_price ELSE 0 END) "
    "FROM lineitem l WHERE l_quantity < (SELECT 0.9 * avg(l_quantity) FROM lineitem "
    "WHERE l_part = l.l_part)",
    "SELECT l_mode, count(DISTINCT l_part), max(coalesce(l_quantity, 0)) FROM lineitem "
    "WHERE l_order NOT IN (SELECT o_key FROM orders WHERE o_customer > 20) GROUP BY ROLLUP(l_mode)",
    "SELECT o_key FROM orders JOIN lineitem ON (o_key = l_order AND l_part = 1 AND o_customer < 9) "
    "OR (o_key = l_order AND l_part = 2 AND o_customer > 15) WHERE o_key IN "
    "(SELECT l_order FROM lineitem GROUP BY 1 HAVING sum(l_quantity) > 15)",
    "WITH k AS (SELECT c_key x FROM customer UNION SELECT l_part FROM lineitem WHERE false "
    "UNION ALL SELECT o_key FROM orders) SELECT x, nvl(x, 1) FROM k "
    "WHERE x > (SELECT max(c_key) - 2 FROM customer) ORDER BY x LIMIT 4 OFFSET 1"};
// NOLINTEND(bugprone-suspicious-missing-comma)

TEST(ExcludedRules, AnyOptionalRuleCanBeOffAlone) {
  Session session({.threads = 1});
  session.set("graft.validate", "true");
  for (const std::string& sql : tables) session.sql(sql);
  std::vector<Lines> expected;
  for (const std::string& sql : queries) {
    expected.push_back(lines_of(session.sql(sql)));
    ASSERT_FALSE(expected.back().empty()) << sql;
  }

  for (const std::string& phase : session.registry().phase_names()) {
    session.set("graft.codegen", phase == phases::codegen ? "always" : "never");
    std::set<std::string> optional;
    for (const Phase::Batch& batch : session.registry().require_phase(phase)->batches) {
      for (const Phase::Step& step : batch.steps) {
        if (!step.rule.options().mandatory) optional.insert(step.rule.name());
      }
    }
    for (const std::string& rule : optional) {
      session.set(setting, rule);
      for (size_t i = 0; i < queries.size(); ++i) {
        SCOPED_TRACE(fmt::format("without {}: {}", rule, queries[i]));
        EXPECT_NO_THROW(EXPECT_EQ(lines_of(session.sql(queries[i])), expected[i]));
      }
    }
  }
}

TEST(ExcludedRules, AMandatoryOrUnknownRuleIsRefusedAndNothingChanges) {
  Session session;
  session.set(setting, "FoldConstants");
  EXPECT_THAT([&] { session.sql(fmt::format("SET {} = PushFilters, PlanJoins", setting)); },
              testing::ThrowsMessage<Error>(HasSubstr("PlanJoins of module planner is mandatory")));
  EXPECT_THAT([&] { session.set(setting, "pushfilters"); },
              testing::ThrowsMessage<Error>(HasSubstr("Did you mean PushFilters?")));
  EXPECT_TRUE(contains(session.query("SELECT 1 + 1").optimized(), Add));
}

TEST(ExcludedRules, SparksClassNamesAreLetThrough) {
  Session session;
  session.set(setting, "org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation");
  EXPECT_EQ(lines_of(session.sql("SELECT 1 + 1")), Lines{"2"});
}

}  // namespace
}  // namespace graft
