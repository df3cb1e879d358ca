#include <gtest/gtest.h>

#include <cmath>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/source.h"

namespace graft {
namespace {

Expr column(ColumnId id, DataType type = TypeId::integer, bool nullable = false) {
  return Attribute(id, std::string(1, static_cast<char>('a' + (id - 1) % 26)), type, nullable);
}
Expr decimal(int precision, int scale) { return column(1, DataType::decimal(precision, scale)); }
std::string type_text(const Expr& expr) { return to_string(type_of(expr)); }

TEST(ExprFacts, DecimalsHaveSparksResultTypes) {
  EXPECT_EQ(type_text(Add(decimal(15, 2), decimal(1, 0))), "decimal(16,2)");
  EXPECT_EQ(type_text(Multiply(decimal(15, 2), decimal(16, 2))), "decimal(32,4)");
  EXPECT_EQ(type_text(Multiply(decimal(32, 4), decimal(16, 2))), "decimal(38,6)");
  EXPECT_EQ(type_text(Divide(decimal(10, 2), decimal(5, 1))), "decimal(17,8)");
  EXPECT_EQ(type_text(Divide(decimal(38, 10), decimal(38, 10))), "decimal(38,6)");
  EXPECT_EQ(type_text(Remainder(decimal(10, 2), decimal(5, 3))), "decimal(5,3)");
  EXPECT_EQ(type_text(IntegralDivide(decimal(10, 2), decimal(5, 3))), "bigint");
}

TEST(ExprFacts, IllTypedNodesAreUnresolved) {
  const Expr a = column(1);
  const Expr text = Literal("x");
  for (const Expr& expr :
       {Add(a, Literal(1.0)), Add(text, text), Divide(a, a), EqualTo(a, text), And(a, a), Not(a),
        In(a, Exprs{text}), Coalesce(Exprs{}), CaseWhen(Exprs{a}, a), GetField(a, 0),
        StartsWith(a, text), IsNull(Negate(text)), Call("unknown", Exprs{a})}) {
    EXPECT_FALSE(resolved(expr)) << expr;
    EXPECT_FALSE(foldable(expr)) << expr;
  }
}

TEST(ExprFacts, KnowWhatCanFail) {
  const Expr a = column(1);
  const Expr wide = column(2, TypeId::bigint);
  const Expr real = column(3, TypeId::float64);
  const auto like = [](const char* pattern) {
    return Like(column(4, TypeId::string), Literal(pattern), Literal("\\"));
  };
  for (const Expr& expr :
       {Add(a, Literal(1)), Negate(a), Remainder(a, a), Divide(real, Literal(-0.0)),
        IntegralDivide(wide, Literal(int64_t{-1})), Add(decimal(38, 0), decimal(1, 0)), like("a\\"),
        like("\\a"), Cast(wide, TypeId::integer), IsNull(Negate(a))}) {
    EXPECT_TRUE(can_fail(expr)) << expr;
  }
  for (const Expr& expr : {Add(real, real), Divide(real, Literal(2.0)), Remainder(a, Literal(-1)),
                           Multiply(Cast(a, TypeId::bigint), Cast(a, TypeId::bigint)),
                           Multiply(decimal(15, 2), decimal(16, 2)), like("%a\\_\\\\"),
                           TryCast(wide, TypeId::integer), PassOnError(IsNull(Negate(a)))}) {
    EXPECT_TRUE(resolved(expr) && !can_fail(expr)) << expr;
  }
}

TEST(ExprFacts, KnowWhatMayBeNull) {
  const Expr sure = column(1);
  const Expr maybe = column(2, TypeId::integer, true);
  EXPECT_TRUE(nullable(Add(sure, maybe)));
  EXPECT_TRUE(nullable(TryCast(sure, TypeId::tinyint)));
  EXPECT_FALSE(nullable(EqualNullSafe(sure, maybe)));
  EXPECT_FALSE(nullable(Coalesce(Exprs{maybe, sure})));
  EXPECT_FALSE(nullable(CaseWhen(Exprs{When(EqualTo(maybe, sure), sure)}, sure)));
}

TEST(ExprFacts, ACaseOfConstantsIsFoldableButNotItsBranches) {
  const Expr branch = When(Literal(true), Literal(1));
  EXPECT_FALSE(foldable(branch));
  EXPECT_TRUE(foldable(CaseWhen(Exprs{branch}, Literal(2))));
  EXPECT_FALSE(foldable(CaseWhen(Exprs{branch}, column(1))));
  EXPECT_FALSE(foldable(Alias(Literal(1), "one", 1)));
}

TEST(ExprText, IsExactOrAsSparkNamesColumns) {
  const Expr a = column(1);
  const auto name = [](const Expr& expr) { return to_string(expr, Detail::brief); };
  EXPECT_EQ(to_string(Alias(Add(a, Literal(int64_t{1})), "b", 2)), "(a#1 + 1L) AS b#2");
  EXPECT_EQ(name(Add(a, Literal(int64_t{1}))), "(a + 1)");
  EXPECT_EQ(name(Not(In(a, Exprs{Literal("x"), Literal(Value())}))), "(NOT (a IN (x, NULL)))");
  EXPECT_EQ(name(Cast(a, TypeId::integer)), "CAST(a AS INT)");
  EXPECT_EQ(name(AggregateCall("count", Exprs{a}, true, Expr())), "count(DISTINCT a)");
  EXPECT_EQ(name(CaseWhen(Exprs{When(IsNull(a), a)}, Literal(Value()))),
            "CASE WHEN (a IS NULL) THEN a END");
}

TEST(ColumnSet, IsEqualWhateverItOnceHeld) {
  const ColumnSet both = references(Add(column(1), column(500)));
  const ColumnSet low = references(column(1));
  EXPECT_EQ(both.ids(), (std::vector<ColumnId>{1, 500}));
  EXPECT_EQ(both - references(column(500)), low);
  EXPECT_EQ(both & references(Add(column(1), column(501))), low);
  EXPECT_TRUE(both.includes(low) && both.intersects(low) && !low.includes(both));
  EXPECT_TRUE((low - both).empty());
}

TEST(ExprUtilities, ConjunctsKeepTheirOrder) {
  const Exprs tests = {IsNull(column(1)), IsNull(column(2)), IsNull(column(3))};
  EXPECT_EQ(conjuncts(And(tests[0], And(And(tests[1], Literal(true)), tests[2]))), tests);
  EXPECT_EQ(disjuncts(disjunction(tests)), tests);
  EXPECT_EQ(conjunction({}), Literal(true));
}

TEST(ExprUtilities, SubstituteDoesNotRevisitAReplacement) {
  const Expr a = column(1);
  const Expr b = column(2);
  EXPECT_EQ(substitute(Add(a, b), {{1, Negate(b)}, {2, a}}), Add(Negate(b), a));
}

TEST(ExprUtilities, BindColumnsGoesByPosition) {
  const Attributes input = to_attributes({column(7), column(3)});
  EXPECT_EQ(bind_columns(Alias(column(3), "x", 9), input), InputColumn(1, TypeId::integer));
  EXPECT_THROW(bind_columns(column(4), input), Error);
}

bool matches(const Expr& filter, const Value& min, const Value& max) {
  return may_match(filter, [&](uint32_t) { return ColumnRange{min, max, false, true}; });
}

TEST(MayMatch, RulesOutOnlyWhatTheRangeExcludes) {
  const Expr x = InputColumn(0, TypeId::integer);
  for (const Expr& filter :
       {LessThan(x, Literal(10)), LessThan(Literal(20), x), EqualTo(x, Literal(21)), IsNull(x),
        In(x, Exprs{Literal(9), Literal(21)}), And(EqualTo(x, x), EqualTo(x, Literal(0)))}) {
    EXPECT_FALSE(matches(filter, 10, 20)) << filter;
    EXPECT_TRUE(is_range_filter(filter)) << filter;
  }
  for (const Expr& filter : {LessThanOrEqual(x, Literal(10)), LessThanOrEqual(Literal(20), x),
                             Or(IsNull(x), EqualTo(x, Literal(15))), Not(EqualTo(x, Literal(0)))}) {
    EXPECT_TRUE(matches(filter, 10, 20)) << filter;
  }
  EXPECT_FALSE(is_range_filter(Or(EqualTo(x, x), IsNull(x))));
}

TEST(MayMatch, APrefixMayBeShorterThanTheMinimum) {
  const Expr text = InputColumn(0, TypeId::string);
  EXPECT_TRUE(matches(StartsWith(text, Literal("ab")), "abc", "abd"));
  EXPECT_FALSE(matches(StartsWith(text, Literal("aa")), "abc", "abd"));
  EXPECT_FALSE(matches(StartsWith(text, Literal("abda")), "abc", "abd"));
}

TEST(MayMatch, NanMayHideAboveTheMaximum) {
  const Expr real = InputColumn(0, TypeId::float64);
  EXPECT_TRUE(matches(GreaterThan(real, Literal(5.0)), 0.0, 1.0));
  EXPECT_TRUE(matches(EqualTo(real, Literal(std::nan(""))), 0.0, 1.0));
  EXPECT_TRUE(matches(EqualTo(real, Literal(-0.0)), 0.0, 1.0));
  EXPECT_FALSE(matches(EqualTo(real, Literal(5.0)), 0.0, 1.0));
}

}  // namespace
}  // namespace graft
