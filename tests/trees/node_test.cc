#include <atomic>
#include <cmath>
#include <thread>

#include "graft/tests/trees/testing.h"

namespace toy {
namespace {

std::atomic<int> derivations = 0;
bool derivation_fails = false;

GRAFT_NODE(Counted, Expr, (Expr, child));
GRAFT_BEHAVIOUR(Counted) {
  if (derivation_fails) throw Error("NOT_YET", "not yet");
  ++derivations;
}

TEST(Node, EqualityIsStructural) {
  EXPECT_EQ(Add(Column("a"), Literal(1)), Add(Column("a"), Literal(1)));
  EXPECT_EQ(Add(Column("a"), Rand()).hash(), Add(Column("a"), Rand()).hash());
  EXPECT_NE(Add(Column("a"), Literal(1)), Add(Literal(1), Column("a")));
  EXPECT_NE(Less(Rand(), Rand()), Equal(Rand(), Rand()));
  EXPECT_NE(In(Rand(), {}), In(Rand(), {Rand()}));
  EXPECT_NE(Not({}), Not(Rand()));
}

TEST(Node, RealsAreEqualOnlyWhenIdentical) {
  EXPECT_NE(Real(0.0), Real(-0.0));
  EXPECT_EQ(Real(NAN), Real(NAN));
  EXPECT_NE(Scan(nullptr, 0.0), Scan(nullptr, -0.0));
  EXPECT_EQ(Scan(nullptr, NAN), Scan(nullptr, NAN));
}

TEST(Node, KnowsItsKindAndFamily) {
  const Expr less = Less(Column("a"), Literal(1));
  EXPECT_TRUE(less.is(Less) && less.is(Comparison));
  EXPECT_FALSE(less.is(Equal) || Expr().is(Less));
  EXPECT_EQ(less.as(Comparison)->right, Literal(1));
  EXPECT_EQ(less.kind().qualified_name, "toy::Less");
  EXPECT_TRUE(Not(less).may_contain(Comparison));
  EXPECT_FALSE(less.may_contain(Rand));
  EXPECT_EQ(less.size(), 3);
}

TEST(Node, ChildrenAreByTreeTypeAndNeverAbsent) {
  const Plan join = Join(Named("l"), Named("r"), JoinType::inner, {});
  EXPECT_THAT(join.children(), ElementsAre(Named("l"), Named("r")));
  EXPECT_TRUE(join.children<Expr>().empty());
  EXPECT_EQ(join.map_children([](const Plan& child) { return child; }).node(), join.node());
  EXPECT_EQ(join.map_children([](const Plan&) { return Named("x"); }),
            Join(Named("x"), Named("x"), JoinType::inner, {}));
}

TEST(Node, OriginsStayOutsideEquality) {
  const Origin origin{1, 2, 3};
  const Ref<LessKind> less(Less(Rand(), Rand()).at(origin));
  EXPECT_EQ(less, Less(Rand(), Rand()));
  const Expr changed = less.with(Less.right = Literal(1));
  EXPECT_EQ(changed, Less(Rand(), Literal(1)));
  EXPECT_EQ(changed.origin(), origin);
}

TEST(Node, OneNameWithTwoLayoutsIsRefused) {
  const auto intern_as_add = [](Kind kind) {
    return &intern(std::move(kind), typeid(AddKind).name(), typeid(ExprTree).name());
  };
  const Kind& add = kind_of(Add);
  EXPECT_EQ(intern_as_add(detail::describe_kind<AddKind>()), &add);
  EXPECT_THAT(message_of([&] { intern_as_add(detail::describe_kind<LiteralKind>()); }),
              HasSubstr("toy::Add is declared both as"));
}

TEST(Node, KindsOutnumberTheirBits) {
  const Kind& first = intern({}, "Many0", "ManyTree");
  for (size_t i = 1; i < KindSet::capacity; ++i) {
    EXPECT_NE(intern({}, ("Many" + std::to_string(i)).c_str(), "ManyTree").bit, first.bit);
  }
  const Kind& wrapped = intern({}, "OneTooMany", "ManyTree");
  EXPECT_EQ(wrapped.bit, first.bit);
  EXPECT_FALSE(wrapped.is(first));
}

TEST(Facts, AMemberRefinesItsFamily) {
  EXPECT_EQ(Less(Rand(), Rand()).facts().type, "bool");
  EXPECT_EQ(Equal(Rand(), Rand()).facts().type, "bool, symmetric");
  EXPECT_FALSE(deterministic(Not(Rand())));
  EXPECT_TRUE(deterministic(Not(Literal(1))));
}

TEST(Facts, AreDerivedOnceOnFirstUse) {
  derivations = 0;
  const Expr inner = Counted(Rand());
  const Expr outer = Exists(Filter(inner, Named("t")));
  EXPECT_EQ(derivations, 0);
  Not(inner).facts();
  EXPECT_EQ(derivations, 1);
  outer.facts();
  inner.facts();
  EXPECT_EQ(derivations, 1);
}

TEST(Facts, AFailureIsNotCached) {
  const Expr expr = Not(Counted(Rand()));
  derivation_fails = true;
  EXPECT_EQ(message_of([&] { expr.facts(); }), "not yet");
  derivation_fails = false;
  EXPECT_FALSE(deterministic(expr));
}

TEST(Facts, ThreadsAgreeOnOneCopy) {
  const Expr expr = chain(Rand(), 20'000);
  std::array<const ExprFacts*, 4> seen{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(seen.size());
    for (auto& facts : seen) threads.emplace_back([&] { facts = &expr.facts(); });
  }
  EXPECT_THAT(seen, testing::Each(&expr.facts()));
}

TEST(Depth, AMillionLevelsNeedNoStack) {
  const Expr deep = chain(Rand(), million);
  EXPECT_TRUE(deep == chain(Rand(), million));
  EXPECT_FALSE(deterministic(deep));
  EXPECT_TRUE(contains(deep, Rand));
}

TEST(Depth, SharedSubtreesAreNotExponential) {
  const Expr wide = doubled(Rand(), 200);
  EXPECT_EQ(wide.size(), UINT32_MAX);
  EXPECT_TRUE(wide == doubled(Rand(), 200));
  EXPECT_FALSE(deterministic(wide));
  EXPECT_EQ(collect(wide, Add).size(), 200);
}

TEST(Walk, GoesParentsFirstAndStaysOutOfNestedTrees) {
  const Plan plan = Union({Filter(Exists(Named("nested")), Named("a")), Named("b")});
  EXPECT_THAT(collect(plan, Named), ElementsAre(Named("a"), Named("b")));
  EXPECT_THAT(collect(plan, Named, Scope::enter_nested),
              ElementsAre(Named("nested"), Named("a"), Named("b")));
  EXPECT_FALSE(contains(plan, Join));
}

TEST(Walk, UpGoesChildrenFirst) {
  std::vector<std::string_view> seen;
  walk_up(
      Add(Not(Rand()), Sub(Literal(1), Literal(2))), [](const Tree& node) { return !node.is(Sub); },
      [&](const Tree& node) { seen.push_back(node.kind().name); });
  EXPECT_THAT(seen, ElementsAre("Rand", "Not", "Add"));
}

}  // namespace
}  // namespace toy
