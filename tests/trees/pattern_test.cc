#include "graft/tests/trees/testing.h"

namespace toy {
namespace {

bool is_odd(int64_t value) { return value % 2 != 0; }

GRAFT_RULE(Simplify, .order = Order::root_only) {
  GRAFT_CASE((), Column("k")) { return Literal(7); };
  GRAFT_CASE((), Not(Literal(that(is_odd)))) { return Literal(0); };
  GRAFT_CASE((x), Sub(x, x) | In(x, has(x)), when(deterministic(x))) { return Literal(1); };
  GRAFT_CASE((x, y), In(x, list(y))) { return Equal(x, y); };
  GRAFT_CASE((x, items), In(x, items), when(items.size() > 3)) { return In(x, {items.back()}); };
  GRAFT_CASE((c, n), c = Comparison(n = Literal(_), _)) {
    return c.with(Comparison.left = c->right, Comparison.right = Literal(-n->value));
  };
}

GRAFT_RULE(SimplifyJoin) {
  GRAFT_CASE((l, r), Join(l, r, JoinType::full, Expr())) { return Union({l, r}); };
  GRAFT_CASE((join, condition), join = Join.where(Join.type = JoinType::inner,
                                                  Join.condition = condition = any<Expr>())) {
    return Filter(condition, join.with(Join.condition = {}));
  };
}

TEST(Pattern, MatchesValuesAndPredicates) {
  EXPECT_EQ(Simplify()(Column("k")), Literal(7));
  EXPECT_EQ(Simplify()(Column("j")), Column("j"));
  EXPECT_EQ(Simplify()(Not(Literal(3))), Literal(0));
  EXPECT_EQ(Simplify()(Not(Literal(4))), Not(Literal(4)));
}

TEST(Pattern, ARepeatedCaptureNeedsEqualTrees) {
  const Expr a = Column("a");
  EXPECT_EQ(Simplify()(Sub(a, Column("a"))), Literal(1));
  EXPECT_EQ(Simplify()(In(a, {Rand(), Column("a")})), Literal(1));
  EXPECT_EQ(Simplify()(Sub(a, Column("b"))), Sub(a, Column("b")));
  EXPECT_EQ(Simplify()(Sub(Rand(), Rand())), Sub(Rand(), Rand()));
}

TEST(Pattern, MatchesLists) {
  const Expr a = Column("a");
  EXPECT_EQ(Simplify()(In(a, {Rand()})), Equal(a, Rand()));
  EXPECT_EQ(Simplify()(In(a, {Rand(), Rand()})), In(a, {Rand(), Rand()}));
  EXPECT_EQ(Simplify()(In(a, {Rand(), Rand(), Rand(), Literal(4)})), In(a, {Literal(4)}));
}

TEST(Pattern, AFamilyMatchesEachMember) {
  EXPECT_EQ(Simplify()(Less(Literal(1), Rand())), Less(Rand(), Literal(-1)));
  EXPECT_EQ(Simplify()(Equal(Literal(2), Rand())), Equal(Rand(), Literal(-2)));
}

TEST(Pattern, MatchesByFieldNameAndTellsAbsentChildren) {
  const auto join = [](JoinType type, Expr condition) {
    return Join(Named("l"), Named("r"), type, std::move(condition));
  };
  EXPECT_EQ(SimplifyJoin()(join(JoinType::full, {})), Union({Named("l"), Named("r")}));
  EXPECT_EQ(SimplifyJoin()(join(JoinType::inner, Rand())),
            Filter(Rand(), join(JoinType::inner, {})));
  EXPECT_EQ(SimplifyJoin()(join(JoinType::full, Rand())), join(JoinType::full, Rand()));
  EXPECT_EQ(SimplifyJoin()(join(JoinType::inner, {})), join(JoinType::inner, {}));
}

TEST(Pattern, Commutes) { EXPECT_EQ(FoldAdd()(Add(Literal(0), Add(Rand(), Literal(0)))), Rand()); }

TEST(Pattern, BacktracksAfterAGuardADeclineOrAnEqualResult) {
  const Expr in = In(Rand(), {Literal(1), Literal(2), Literal(3), Literal(4), Literal(5)});
  const Expr result = in.transform(GRAFT_CASES {
    GRAFT_CASE((n), In(_, has(Literal(n))), when(n > 1)) {
      if (n == 2) return {};
      return n == 3 ? in : Literal(n);
    };
  });
  EXPECT_EQ(result, Literal(4));
}

TEST(Pattern, DescribesItself) {
  std::vector<std::string> texts;
  for (const Rule& rule : {Simplify(), SimplifyJoin()}) {
    for (const auto& one : rule.cases()) texts.push_back(to_string(one->pattern()));
  }
  EXPECT_THAT(texts, ElementsAre("Column(k)", "Not(Literal(that(...)))",
                                 "Sub(x, x) | In(x, has(x))", "In(x, list(y))", "In(x, items)",
                                 "c = Comparison(n = Literal(_), _)", "Join(l, r, full, none)",
                                 "join = Join.where(type = inner, condition = condition)"));
  EXPECT_EQ(Simplify().cases()[2]->source().guard, "when(deterministic(x))");
}

}  // namespace
}  // namespace toy
