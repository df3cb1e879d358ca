// implies(), same_value() and same_result(), against what evaluation gives.

#include <random>

#include "graft/algebra/expressions/implication.h"
#include "graft/algebra/plans/equivalence.h"
#include "graft/tests/examples/testing.h"

namespace graft {
namespace {

class Reasoning : public testing::Test {
 protected:
  // Literals are 1, 2 and 3, so `a` and `b` have a value on each side of each.
  Reasoning() {
    session.set("graft.codegen", "never");
    session.sql("CREATE VIEW ints AS VALUES (NULL), (0), (1), (2), (3), (4)");
    session.sql(
        "CREATE TABLE t AS FROM ints x(a), ints y(b), (VALUES (NULL), (true), (false)) z(f), "
        "(VALUES (NULL), (double('NaN')), (-0d), (0d), (1d), (1.5d), (2d)) w(d)");
  }

  QueryPlans select(const std::string& p, const std::string& q) {
    return session.query(fmt::format("SELECT {}, {} FROM t", p, q));
  }
  static Expr column(QueryPlans& query, size_t i) {
    return without_alias(query.analyzed().as(Project)->columns[i]);
  }
  bool ask(bool (*question)(const Expr&, const Expr&), const std::string& p, const std::string& q) {
    QueryPlans query = select(p, q);
    return question(column(query, 0), column(query, 1));
  }
  bool same(const char* a, const char* b) {
    return same_result(session.query(a).analyzed(), session.query(b).analyzed());
  }

  std::string pick(const Lines& choices) { return choices[random() % choices.size()]; }
  std::string simple_test() {
    const std::string x = pick({"a", "a", "b"});
    const std::string op = pick({"=", "<", "<=", ">", ">=", "<=>", "<>"});
    const std::string c = pick({"1", "2", "3"});
    return pick({x + op + c, c + op + x, x + " IS NULL", x + " IN (2, " + c + ")", "f"});
  }
  std::string any_test() {
    const std::string op = pick({"=", "<", "<=", ">", ">=", "<=>"});
    return pick({simple_test(), "a" + op + "b", "b" + op + "a", "a + b" + op + "2",
                 "f" + op + "true", "d" + op + pick({"0d", "-0d", "1d", "2d"}),
                 "coalesce(a, b) > 1", "a IN (b, 1)", "a IN (NULL, 1)"});
  }
  // The same condition twice, the second with its operands in a random order.
  std::pair<std::string, std::string> condition(int depth, bool simple) {
    if (depth == 0 || random() % 4 == 0) {
      const std::string test = simple ? simple_test() : any_test();
      return {test, test};
    }
    const auto [a, other_a] = condition(depth - 1, simple);
    if (random() % 4 == 0) return {"NOT (" + a + ")", "NOT (" + other_a + ")"};
    auto [b, other_b] = condition(depth - 1, simple);
    const std::string op = pick({") AND (", ") OR ("});
    return {"(" + a + op + b + ")",
            "(" + (random() % 2 == 0 ? other_a + op + other_b : other_b + op + other_a) + ")"};
  }

  Session session{{.threads = 1}};
  std::mt19937 random{7};
};

TEST_F(Reasoning, ImplicationIsSoundAndIsCompleteForTestsOfColumns) {
  int proved = 0;
  for (int i = 0; i < 1200; ++i) {
    const bool simple = i % 3 == 0;
    const std::string p = condition(2, simple).first;
    const std::string q = condition(2, simple).first;
    QueryPlans query = select(p, q);
    const bool holds = std::ranges::all_of(query.collect().rows(), [](const auto& row) {
      return row[0] != Value(true) || row[1] == Value(true);
    });
    const bool said = implies(column(query, 0), column(query, 1));
    ASSERT_TRUE(simple ? said == holds : holds || !said) << p << " => " << q << ": " << said;
    proved += said ? 1 : 0;
  }
  EXPECT_GT(proved, 100);
}

TEST_F(Reasoning, ImplicationKnowsNullsAndRandomValues) {
  EXPECT_TRUE(ask(implies, "a + 1 > b", "a IS NOT NULL AND b IS NOT NULL"));
  EXPECT_TRUE(ask(implies, "a < b", "NOT b <= a"));
  EXPECT_TRUE(ask(implies, "a > 1", "a >= 2"));
  EXPECT_FALSE(ask(implies, "d > 1d", "d >= 2d"));
  EXPECT_FALSE(ask(implies, "true", "a > 1 OR a <= 1"));
  EXPECT_FALSE(ask(implies, "rand() < 0.5d", "rand() < 0.5d"));
  EXPECT_FALSE(ask(implies, "rand() < 0.1d AND rand() > 0.9d", "false"));
}

TEST_F(Reasoning, NullLiteralsAreUnknown) {
  const Expr a = Attribute(1U, "a", TypeId::integer, true);
  const Expr null = Literal(Value::null(TypeId::integer));
  const Expr listed = In(a, Exprs{Literal(1), null});
  EXPECT_TRUE(implies(listed, EqualTo(a, Literal(1))));
  EXPECT_FALSE(implies(EqualTo(a, Literal(2)), Not(listed)));
  EXPECT_FALSE(implies(IsNull(a), EqualTo(a, null)));
  EXPECT_TRUE(implies(IsNull(a), EqualNullSafe(null, a)));
}

TEST_F(Reasoning, LongChainsAreNoProblem) {
  const Expr a = Attribute(1U, "a", TypeId::integer, true);
  Exprs tests;
  for (int i = 0; i < 20'000; ++i) tests.push_back(EqualTo(a, Literal(i)));
  const Expr chain = disjunction(tests);
  EXPECT_TRUE(same_value(chain, disjunction({tests.rbegin(), tests.rend()})));
  EXPECT_FALSE(implies(chain, LessThan(a, Literal(19'999))));
  EXPECT_TRUE(
      implies(disjunction({tests.begin(), tests.begin() + 300}), LessThan(a, Literal(300))));
}

TEST_F(Reasoning, ExpressionsThatAreCalledTheSameHaveTheSameValues) {
  int matched = 0;
  for (int i = 0; i < 600; ++i) {
    const bool simple = i % 2 == 0;
    auto [p, q] = condition(i % 3 == 0 ? 1 : 3, simple);
    if (i % 3 == 0) q = condition(1, simple).first;
    QueryPlans query = select(p, q);
    if (!same_value(column(query, 0), column(query, 1))) {
      ASSERT_TRUE(i % 3 == 0 || can_fail(column(query, 0))) << p << " and " << q;
      continue;
    }
    ++matched;
    for (const auto& row : query.collect().rows()) ASSERT_EQ(row[0], row[1]) << p << " and " << q;
  }
  EXPECT_GT(matched, 300);
}

TEST_F(Reasoning, PlansDifferOnlyInWhatMatters) {
  EXPECT_TRUE(same("SELECT a + b AS x FROM t WHERE a > 1 AND b IN (1, 2)",
                   "SELECT b + a AS y FROM T u WHERE b IN (2, 1) AND 1 < u.a"));
  EXPECT_TRUE(same("SELECT a FROM t", "SELECT a AS b FROM t"));
  EXPECT_TRUE(same("SELECT a FROM t o WHERE f AND EXISTS (FROM t WHERE b = o.a)",
                   "SELECT a FROM t p WHERE f AND EXISTS (FROM t WHERE p.a = b)"));
  EXPECT_FALSE(same("SELECT a FROM t o WHERE EXISTS (FROM t WHERE b = o.a)",
                    "SELECT a FROM t o WHERE EXISTS (FROM t WHERE o.b = a)"));
  EXPECT_FALSE(same("SELECT a, b FROM t", "SELECT b AS a, a AS b FROM t"));
  EXPECT_FALSE(same("SELECT x.a FROM t x, t y WHERE x.f", "SELECT y.a FROM t x, t y WHERE x.f"));
  EXPECT_FALSE(same("SELECT a - b FROM t", "SELECT b - a FROM t"));
  EXPECT_FALSE(same("FROM t WHERE a > 0 AND 1 / a > 0", "FROM t WHERE 1 / a > 0 AND a > 0"));
  EXPECT_FALSE(same("SELECT rand() FROM t", "SELECT rand() FROM t"));
}

TEST_F(Reasoning, PlansThatAreCalledTheSameHaveTheSameRows) {
  const auto query = [&] {
    const std::string inner = pick({"a, b", "b AS a, a AS b", "a, a AS b", "a + b AS a, b"});
    return fmt::format("SELECT {} FROM (SELECT {} FROM t WHERE f AND d = 1d) WHERE {}",
                       pick({"a", "b AS a", "a * b", "max(a)"}), inner,
                       pick({"a < b", "b > a", "b < a", "a = 1"}));
  };
  absl::flat_hash_map<Plan, Lines> answers;
  for (int i = 0; i < 300; ++i) {
    const std::string sql = query();
    QueryPlans plans = session.query(sql);
    const Lines rows = lines_of(plans.collect());
    ASSERT_EQ(answers.emplace(canonical(plans.analyzed()), rows).first->second, rows) << sql;
  }
  EXPECT_LE(answers.size(), 48U);
}

}  // namespace
}  // namespace graft
