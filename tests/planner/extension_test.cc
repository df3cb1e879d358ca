// What plugins and sources can do to planning, through algebra/ alone.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/interfaces/strategy.h"
#include "graft/session/session.h"

namespace graft {
namespace {

GRAFT_NODE(Thin, Plan, (Plan, child));
GRAFT_NODE(ThinExec, Physical, (Physical, child));
GRAFT_NODE(ThriftySortExec, Physical, (Exprs, order), (Physical, child));

GRAFT_RULE_TO(PlanThin, Candidate) {
  GRAFT_CASE((child), Thin(child)) { return {ThinExec(PlanLater(child)), 1}; };
}

GRAFT_RULE_TO(EstimateThin, std::optional<Estimate>) {
  GRAFT_CASE((child), Thin(child)) { return Estimate{estimate(child, context).rows / 1e4}; };
}

// It wins for small inputs only.
GRAFT_RULE_TO(PlanThriftySort, Candidate) {
  GRAFT_CASE((order, child), Sort(order, child)) {
    const double rows = estimate(child, context).rows;
    return {ThriftySortExec(order, PlanLater(child)), rows * rows};
  };
}

// Columns `k` and `v`, and no data. It answers equalities exactly, and `<` inexactly.
class Described final : public Relation {
 public:
  explicit Described(double rows) : rows_(rows) {}
  const Schema& schema() const override { return schema_; }
  std::unique_ptr<Scanner> scan(const ScanRequest& /*request*/) const override { return nullptr; }
  std::optional<double> estimated_rows() const override { return rows_; }
  FilterSupport supports(const Expr& filter) const override {
    if (filter.is(EqualTo)) return FilterSupport::exact;
    return filter.is(LessThan) ? FilterSupport::inexact : FilterSupport::unsupported;
  }

 private:
  Schema schema_{{"k", TypeId::integer}, {"v", TypeId::integer}};
  double rows_;
};

class ExtensionTest : public testing::Test {
 protected:
  void add(Rule rule, Placement placement) {
    Module module(rule.name());
    module.rule(std::move(rule), std::move(placement));
    session.add(std::move(module));
  }
  Plan table(double rows) { return scan_of({"t", std::make_shared<Described>(rows)}, context); }
  Physical plan(const Plan& logical) {
    context.provide(session.registry());
    return Physical(session.registry().require_phase(phases::planning)->run(logical, context));
  }
  static Expr k(const Plan& plan) { return output_of(plan)[0]; }
  static Expr v(const Plan& plan) { return output_of(plan)[1]; }

  Session session;
  Context context;
};

TEST_F(ExtensionTest, ANodeWithoutAStrategyIsNamed) {
  const Plan input = table(10);
  EXPECT_THAT([&] { plan(Filter(IsNull(k(input)), Thin(input))); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("plan node Thin")));
}

TEST_F(ExtensionTest, APluginPlansAndEstimatesItsOwnNode) {
  add(PlanThin(), inside("Strategies"));
  const Plan thinned = Thin(table(1e6));
  const Plan other = table(1e4);
  const Plan join = Join(JoinType::inner, thinned, other, EqualTo(k(thinned), k(other)));
  EXPECT_TRUE(contains(plan(join).as(HashJoinExec)->probe, ThinExec));

  add(EstimateThin(), before("EstimateNodes"));
  EXPECT_TRUE(contains(plan(join).as(HashJoinExec)->build, ThinExec));
}

TEST_F(ExtensionTest, ARivalStrategyWinsWhereItCostsLess) {
  add(PlanThriftySort(), inside("Strategies"));
  const auto sorted = [&](const Plan& input) {
    return plan(Sort(Exprs{SortOrder(k(input), true, true)}, input));
  };
  EXPECT_TRUE(sorted(table(4)).is(ThriftySortExec));
  EXPECT_TRUE(sorted(table(1000)).is(SortExec));
}

TEST_F(ExtensionTest, AnExactFilterAndItsColumnLeaveThePlan) {
  const Plan input = table(1000);
  const Expr exact = EqualTo(InputColumn(0U, TypeId::integer), Literal(1));
  const Physical result =
      plan(Project(Exprs{v(input)}, Filter(EqualTo(k(input), Literal(1)), input)));
  ASSERT_TRUE(result.is(ScanExec));
  EXPECT_EQ(result.as(ScanExec)->filters, Exprs{exact});
  EXPECT_EQ(result.as(ScanExec)->ordinals, Ordinals{1});
}

TEST_F(ExtensionTest, AnInexactFilterStaysAndOneThatCanFailIsNotOffered) {
  const Plan input = table(1000);
  const Expr inexact = LessThan(k(input), Literal(9));
  const Expr risky = EqualTo(Add(v(input), Literal(1)), Literal(3));
  const Physical result = plan(Filter(And(risky, inexact), input));
  ASSERT_TRUE(result.is(FilterExec));
  EXPECT_EQ(result.as(FilterExec)->condition, And(inexact, risky));
  EXPECT_EQ(result.as(FilterExec)->child.as(ScanExec)->filters.size(), 1U);
}

TEST_F(ExtensionTest, DepthIsNoLimit) {
  const Plan input = table(10);
  Plan deep = input;
  for (int i = 0; i < 50'000; ++i) deep = Limit(std::nullopt, 1U, deep);
  EXPECT_EQ(collect(plan(deep), LimitExec).size(), 50'000U);
}

TEST_F(ExtensionTest, ManyTablesAreJoinedWithoutCrossProducts) {
  for (const bool one_key : {false, true}) {
    Plan last = table(100);
    Plan joined = last;
    for (int i = 1; i < 200; ++i) {
      const Plan next = table(100 + i * 37 % 1000);
      joined = Join(JoinType::inner, joined, next, EqualTo(one_key ? k(last) : v(last), k(next)));
      last = next;
    }
    const auto joins = collect(plan(joined), HashJoinExec);
    EXPECT_EQ(joins.size(), 199U);
    for (const auto& join : joins) EXPECT_EQ(join->keys.size(), 1U);
  }
}

}  // namespace
}  // namespace graft
