#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "graft/algebra/algebra.h"
#include "graft/algebra/plans/contracts.h"
#include "graft/algebra/plans/physical.h"

namespace graft {
namespace {

using testing::HasSubstr;
using testing::Optional;

AttributeRef column(ColumnId id, const char* name, DataType type = TypeId::integer) {
  return AttributeRef(Attribute(id, name, type, false));
}

class PlanTest : public testing::Test {
 protected:
  static Plan two_rows(const AttributeRef& output) {
    return Values(Attributes{output}, Exprs{Tuple(Exprs{Literal(1)}), Tuple(Exprs{Literal(2)})});
  }
  Plan join(JoinType type) const { return Join(type, left, right, EqualTo(a, b)); }

  const AttributeRef a = column(1, "a");
  const AttributeRef b = column(2, "b");
  const Plan left = two_rows(a);
  const Plan right = two_rows(b);
};

TEST_F(PlanTest, AConditionMustBeBoolean) {
  EXPECT_TRUE(resolved(Filter(IsNull(a), left)));
  EXPECT_FALSE(resolved(Filter(a, left)));
  EXPECT_FALSE(resolved(Join(JoinType::inner, left, right, a)));
  EXPECT_FALSE(resolved(Limit(uint64_t{1}, 0U, Filter(a, left))));
}

TEST_F(PlanTest, FiltersPassOnlyOntoTheSidesThatAJoinDoesNotPad) {
  const auto passes = [&](JoinType type) {
    const Plan plan = join(type);
    return std::pair(plan.facts().passes[0].has_value(), plan.facts().passes[1].has_value());
  };
  using enum JoinType;
  EXPECT_EQ(passes(inner), std::pair(true, true));
  EXPECT_EQ(passes(JoinType::right), std::pair(false, true));
  EXPECT_EQ(passes(full), std::pair(false, false));
  for (const JoinType type : {JoinType::left, single, semi, anti}) {
    EXPECT_EQ(passes(type), std::pair(true, false));
  }
}

TEST_F(PlanTest, NoFilterPassesALimitOrAnAggregateWithoutKeys) {
  EXPECT_FALSE(Limit(uint64_t{1}, 0U, left).facts().passes[0]);
  EXPECT_FALSE(Aggregate(Exprs{}, Exprs{}, left).facts().passes[0]);
  EXPECT_EQ(Aggregate(Exprs{a}, Exprs{}, left).facts().passes[0], ColumnSet({a}));
}

TEST_F(PlanTest, NoFilterPassesOnAFloatingKey) {
  const AttributeRef real = column(3, "x", TypeId::float64);
  const Plan groups = Aggregate(Exprs{real}, Exprs{}, Values(Attributes{real}, Exprs{}));
  EXPECT_EQ(groups.facts().passes[0], ColumnSet());
}

TEST_F(PlanTest, AnOuterJoinMakesItsPaddedSideNullable) {
  EXPECT_EQ(output_of(join(JoinType::left)), (Attributes{a, as_nullable(b)}));
  EXPECT_EQ(output_of(join(JoinType::right)), (Attributes{as_nullable(a), b}));
  EXPECT_EQ(output_of(join(JoinType::anti)), Attributes{a});
}

TEST_F(PlanTest, ANodeNeedsWhatItReadsAndNotWhatItDefines) {
  EXPECT_TRUE(left.facts().needs.empty());
  const Plan all = Union(Attributes{column(3, "u")}, Plans{left, right});
  EXPECT_EQ(all.facts().needs, ColumnSet({a, b}));
  const Expr mark = column(4, "m", TypeId::boolean);
  const Plan marked = MarkJoin(left, right, Literal(true), EqualTo(a, b), mark);
  EXPECT_EQ(marked.facts().needs, ColumnSet({a, b}));
  EXPECT_TRUE(outer_references(marked).empty());
}

TEST_F(PlanTest, ALateralJoinBindsTheOuterReferencesOfItsRightSide) {
  const Plan correlated = Filter(EqualTo(a, b), right);
  EXPECT_EQ(outer_references(correlated), ColumnSet({a}));
  const Plan lateral = Join(JoinType::inner, left, correlated, Literal(true));
  EXPECT_TRUE(outer_references(lateral).empty());
  EXPECT_EQ(lateral.facts().needs, ColumnSet({a}));
}

TEST_F(PlanTest, RowLimitsAreProven) {
  EXPECT_EQ(join(JoinType::inner).facts().max_rows, 4U);
  EXPECT_EQ(Limit(uint64_t{5}, 1U, left).facts().max_rows, 1U);
  const Plan none = Values(Attributes{b}, Exprs{});
  EXPECT_EQ(Join(JoinType::left, left, none, Literal(true)).facts().max_rows, 2U);
  EXPECT_EQ(Aggregate(Exprs{}, Exprs{}, none).facts().max_rows, 1U);
}

TEST_F(PlanTest, StaysResolvedNamesTheDeepestFault) {
  EXPECT_EQ(stays_resolved(left, join(JoinType::inner)), std::nullopt);
  EXPECT_THAT(stays_resolved(left, Project(Exprs{a}, Filter(a, left))),
              Optional(HasSubstr("Filter")));
}

TEST_F(PlanTest, KeepsSchemaComparesNamesAndTypesAcrossTreeTypes) {
  EXPECT_EQ(keeps_schema(left, ValuesExec(Attributes{column(9, "a")}, Exprs{})), std::nullopt);
  EXPECT_THAT(keeps_schema(left, right), Optional(HasSubstr("was a int, and is now b int")));
  EXPECT_THAT(keeps_schema(left, join(JoinType::inner)), Optional(HasSubstr("now has 2")));
}

TEST_F(PlanTest, DanglingColumnsAreFound) {
  const auto problem = [&](const Tree& plan) { return no_dangling_columns(left, plan); };
  EXPECT_EQ(problem(Filter(Exists(Filter(EqualTo(a, b), right)), left)), std::nullopt);
  EXPECT_THAT(problem(Filter(IsNull(b), left)), Optional(HasSubstr("does not have")));
  EXPECT_THAT(problem(Filter(IsNull(column(1, "a", TypeId::bigint)), left)),
              Optional(HasSubstr("as bigint where it is int")));
  EXPECT_THAT(problem(Project(Exprs{b}, join(JoinType::left))), Optional(HasSubstr("never NULL")));
}

TEST_F(PlanTest, AHashJoinGivesOnlyTheColumnsOfItsMode) {
  const auto problem = [&](JoinMode mode, const Attributes& output) {
    return no_dangling_columns(
        left,
        HashJoinExec(mode, ValuesExec(Attributes{a}, Exprs{}), ValuesExec(Attributes{b}, Exprs{}),
                     Exprs{EqualTo(a, b)}, Expr(), Expr(), Expr(), output, 0U));
  };
  EXPECT_EQ(problem(JoinMode::inner, {b, a}), std::nullopt);
  EXPECT_EQ(problem(JoinMode::probe_outer, {as_nullable(b)}), std::nullopt);
  EXPECT_THAT(problem(JoinMode::probe_outer, {b}), Optional(HasSubstr("never NULL")));
  EXPECT_THAT(problem(JoinMode::build_semi, {a}), Optional(HasSubstr("does not have")));
}

}  // namespace
}  // namespace graft
