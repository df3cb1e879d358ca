#include "graft/tests/trees/testing.h"

namespace toy {
namespace {

GRAFT_RULE(NumberRands) {
  GRAFT_CASE((condition, child), Filter(condition, child)) {
    const Expr numbered = condition.transform(GRAFT_CASES {
      GRAFT_CASE((), Rand()) { return Literal(context.get<int>() + context.fresh_id()); };
    });
    return Filter(numbered, child);
  };
}

GRAFT_RULE(Inspect) {
  GRAFT_CASE((), Not(_)) {
    ++context.get<int>();
    return {};
  };
}

GRAFT_RULE_TO(RunNamed, Operator) {
  GRAFT_CASE((plan), plan = Named(_)) { return Execute("read", plan); };
}

TEST(Transform, BottomUpSeesRewrittenChildren) {
  EXPECT_EQ(FoldAdd()(Add(Add(Literal(1), Literal(2)), Literal(3))), Literal(6));
}

TEST(Transform, TopDownEntersWhatANodeBecame) {
  const Expr result = Not(Sub(Sub(Rand(), Literal(1)), Literal(2))).transform_down(GRAFT_CASES {
    GRAFT_CASE((a, b), Not(Sub(a, b))) { return Add(Not(a), b); };
  });
  EXPECT_EQ(result, Add(Add(Not(Rand()), Literal(1)), Literal(2)));
}

TEST(Transform, KeepsWhatIsUnchanged) {
  const Expr kept = Add(Column("a"), Literal(1));
  EXPECT_EQ(FoldAdd()(kept).node(), kept.node());
  const Expr result = FoldAdd()(In(kept, {kept, Add(Literal(1), Literal(1)), kept}));
  EXPECT_EQ(result, In(kept, {kept, Literal(2), kept}));
  EXPECT_EQ(result.as(In)->items[2].node(), kept.node());
}

TEST(Transform, EntersNestedTreesOnlyWhenAsked) {
  const auto plan = [](const char* nested, const char* outer) {
    return Filter(Exists(Named(nested)), Named(outer));
  };
  const auto rename = GRAFT_CASES {
    GRAFT_CASE((), Named("a")) { return Named("b"); };
  };
  EXPECT_EQ(plan("a", "a").transform(rename), plan("a", "b"));
  EXPECT_EQ(plan("a", "a").transform(rename, Scope::enter_nested), plan("b", "b"));
}

TEST(Transform, SkipsSubtreesThatLackAKind) {
  int tried = 0;
  const auto counts = that([&](const Expr&) { return ++tried > 0; });
  Add(Sub(Column("a"), Column("b")), Sub(Rand(), Column("c"))).transform(GRAFT_CASES {
    GRAFT_CASE((), Sub(counts, Rand())) { return {}; };
  });
  EXPECT_EQ(tried, 1);
}

TEST(Transform, InlineCasesSeeTheRunningRulesContext) {
  int base = 100;
  Context parent;
  parent.provide(base);
  Context context(&parent);
  EXPECT_EQ(NumberRands()(Filter(Add(Rand(), Rand()), Named("t")), context),
            Filter(Add(Literal(101), Literal(102)), Named("t")));
  EXPECT_EQ(parent.fresh_id(), 3);
  EXPECT_EQ(CurrentContext::find(), nullptr);
  EXPECT_THAT(message_of([] { NumberRands()(Filter(Rand(), Named("t"))); }),
              HasSubstr("provides none"));
}

TEST(Transform, NewNodesAndErrorsTakeTheMatchedOrigin) {
  const Origin origin{1, 10, 20};
  const Expr old = Column("a");
  const Expr tree = Add(Not(old).at(origin), Rand());
  const Expr result = tree.transform(GRAFT_CASES {
    GRAFT_CASE((x), Not(x)) { return Sub(Literal(1), x); };
  });
  const Expr& sub = result.as(Add)->left;
  EXPECT_EQ(sub.origin(), origin);
  EXPECT_EQ(sub.as(Sub)->left.origin(), origin);
  EXPECT_FALSE(old.origin());

  const auto fail = GRAFT_CASES {
    GRAFT_CASE((), Not(_)) { throw Error("FAILED", "failed"); };
  };
  EXPECT_EQ(error_of([&] { tree.transform(fail); }).origin(), origin);
}

TEST(Transform, SkipsSettledSubtrees) {
  int inspected = 0;
  Context context;
  context.provide(inspected);
  Settled settled;
  const Expr old = chain(Rand(), 5);
  Inspect().rewrite(old, context, {.settled = &settled});
  Inspect().rewrite(Not(old), context, {.settled = &settled});
  EXPECT_EQ(inspected, 6);
}

TEST(Transform, OnlyARootMayChangeItsTreeType) {
  Context context;
  EXPECT_EQ(RunNamed().rewrite(Named("t"), context, {}), Execute("read", Named("t")));
  EXPECT_THAT(message_of([&] { RunNamed().rewrite(Union({Named("t")}), context, {}); }),
              HasSubstr("of type Plan into one of type Operator"));
}

TEST(Transform, EndlessGrowthIsAnError) {
  const auto wrap = GRAFT_CASES {
    GRAFT_CASE((x), x = Column(_)) { return Not(x); };
  };
  EXPECT_THAT(message_of([&] { Column("a").transform_down(wrap); }), HasSubstr("keeps matching"));
}

TEST(Transform, GoesAMillionDeep) {
  const Expr deep = chain(Column("a"), million);
  const Expr expected = chain(Column("b"), million);
  for (const Order order : {Order::bottom_up, Order::top_down}) {
    EXPECT_TRUE(renaming("Rename", "a", "b", {.order = order})(deep) == expected);
  }
}

TEST(Transform, RewritesASharedSubtreeOnce) {
  const Expr wide = doubled(Column("a"), 200);
  for (const Order order : {Order::bottom_up, Order::top_down}) {
    EXPECT_TRUE(renaming("Rename", "a", "b", {.order = order})(wide) == doubled(Column("b"), 200));
    EXPECT_EQ(renaming("Rename", "z", "b", {.order = order})(wide).node(), wide.node());
  }
}

}  // namespace
}  // namespace toy
