#include "graft/testing/plan_test.h"

namespace graft::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

struct Matchers : PlanTest {
  Matchers() { session.sql("CREATE TABLE t (a INT, b INT)"); }

  static std::string failure(const auto& subject, const auto& matcher) {
    ::testing::StringMatchResultListener why;
    return matcher.MatchAndExplain(subject, &why) ? "no failure" : why.str();
  }
};

TEST_F(Matchers, IgnoreIdsButNotWhichColumnIsMeant) {
  const Plan plan = analyzed("SELECT x.a FROM t x, t y");
  const Tree shifted = plan.transform(GRAFT_CASES {
    GRAFT_CASE((a), a = Attribute.where()) { return a.with(Attribute.id = a->id + 100); };
  });
  EXPECT_NE(shifted, plan);
  EXPECT_THAT(shifted, EqualsModuloIds(plan));
  EXPECT_THAT(failure(analyzed("SELECT y.a FROM t x, t y"), EqualsModuloIds(plan)),
              HasSubstr("First difference: Attribute.id"));
}

TEST_F(Matchers, NameAFieldThatPrintingLeavesOut) {
  const auto column = [](TypeId type) { return Attribute(1, "a", type, true); };
  EXPECT_THAT(failure(column(TypeId::integer), EqualsModuloIds(column(TypeId::bigint))),
              HasSubstr("Attribute.type is int, not bigint"));
}

TEST_F(Matchers, RunOneRuleOnSqlOrOnATree) {
  const Rule fold = rule("FoldConstants");
  EXPECT_THAT(fold, Rewrites("SELECT 1 + 2 AS x FROM t", "SELECT 3 AS x FROM t"));
  EXPECT_THAT(fold, Rewrites(Add(Literal(1), Literal(2)), Literal(3)));
  EXPECT_THAT(fold, DoesNotFireOn("SELECT a + b FROM t"));
}

TEST_F(Matchers, SayWhatTheRuleDidInstead) {
  const Rule fold = rule("FoldConstants");
  EXPECT_THAT(failure(fold, Rewrites("SELECT 1 + 2 AS x FROM t", "SELECT 4 AS x FROM t")),
              AllOf(HasSubstr("> Project"), HasSubstr("Literal.value is 3, not 4")));
  EXPECT_EQ(failure(fold, Rewrites("SELECT a FROM t", "SELECT a FROM t")), "which does not fire");
  EXPECT_THAT(failure(fold, DoesNotFireOn("SELECT 1 + 2")), HasSubstr("which fires"));
  EXPECT_THROW(rule("NoSuchRule"), Error);
}

}  // namespace
}  // namespace graft::test
