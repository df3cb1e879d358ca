// Comparisons with a literal, solved for their column: a scan can then skip rows by their ranges.

#include <absl/time/civil_time.h>

#include <optional>

#include "graft/algebra/interfaces/settings.h"
#include "graft/planner/logical/comparisons.h"
#include "graft/planner/logical/key_rules.h"
#include "graft/planner/logical/properties.h"

namespace graft::optimizer {
namespace {

using Test = Ref<ComparisonKind>;

constexpr absl::CivilDay epoch(1970, 1, 1);

bool is_integer(const Value& value) { return !value.is_null() && is_plain_integer(value.type()); }

// `test` between `x` and a number, if that fits the type.
Expr compared(const Expr& test, const Expr& x, Int128 number) {
  if (!asks_order(test) || !is_plain_integer(type_of(x))) return {};
  const Expr literal = integer_literal(number, type_of(x));
  return literal ? Test(test).with(Comparison.left = x, Comparison.right = literal) : Expr();
}

// The comparison that holds of the negated sides.
Expr reversed(const Test& test) {
  return mirrored(test.with(Comparison.left = test->right, Comparison.right = test->left));
}

// `test` of a part of `x`, whose literal stands for the values of `x` from `first` up to `end`.
Expr in_range(const Test& test, const Expr& x, int64_t first, int64_t end) {
  const Expr from = Literal(Value::of_integer(type_of(x), first));
  const Expr until = Literal(Value::of_integer(type_of(x), end));
  if (test.is(EqualTo)) return And(GreaterThanOrEqual(x, from), LessThan(x, until));
  if (test.is(LessThan)) return LessThan(x, from);
  if (test.is(LessThanOrEqual)) return LessThan(x, until);
  if (test.is(GreaterThan)) return GreaterThanOrEqual(x, until);
  return test.is(GreaterThanOrEqual) ? GreaterThanOrEqual(x, from) : Expr();
}

// `test` of the day of the timestamp `x`.
Expr on_day(const Test& test, const Expr& x, absl::CivilDay day, Context& context) {
  if (day.year() < 1 || day.year() > 9999) return {};
  const absl::TimeZone zone = type_of(x).is(TypeId::timestamp)
                                  ? context.get<const Settings>().time_zone()
                                  : absl::UTCTimeZone();
  // Near a change of the clocks, a day may start twice.
  const auto start_of = [&](absl::CivilDay date) -> std::optional<int64_t> {
    const absl::Time start = absl::FromCivil(date, zone);
    const int offset = zone.At(start).offset;
    if (zone.At(start - absl::Hours(25)).offset != offset) return std::nullopt;
    if (zone.At(start + absl::Hours(25)).offset != offset) return std::nullopt;
    return absl::ToUnixMicros(start);
  };
  const auto from = start_of(day);
  const auto until = start_of(day + 1);
  return from && until ? in_range(test, x, *from, *until) : Expr();
}

bool is_timestamp_column(const Expr& x) {
  return x.is(Attribute) &&
         (type_of(x) == TypeId::timestamp || type_of(x) == TypeId::timestamp_ntz);
}

}  // namespace

// UnwrapArithmetic: an integer that is added to a column moves over to the literal.
//   a + 1 > 5   =>   a > 4          10 - a < 3   =>   a > 7
// Not for doubles, which round, nor if the new literal would overflow.
GRAFT_RULE(UnwrapArithmetic) {
  GRAFT_CASE((test, x, a, b), test = Comparison(commutes(Add(x, Literal(a))), Literal(b)),
             when(is_integer(a) && is_integer(b))) {
    return compared(test, x, b.wide() - a.wide());
  };
  GRAFT_CASE((test, x, a, b), test = Comparison(Subtract(x, Literal(a)), Literal(b)),
             when(is_integer(a) && is_integer(b))) {
    return compared(test, x, b.wide() + a.wide());
  };
  GRAFT_CASE((test, x, a, b), test = Comparison(Subtract(Literal(a), x), Literal(b)),
             when(is_integer(a) && is_integer(b))) {
    return compared(reversed(test), x, a.wide() - b.wide());
  };
  GRAFT_CASE((test, x, a, b), test = Comparison(commutes(Multiply(x, Literal(a))), Literal(b)),
             when(is_integer(a) && is_integer(b) && a.wide() > 0 && b.wide() % a.wide() == 0)) {
    return compared(test, x, b.wide() / a.wide());
  };
}

// UnwrapDateCasts: a test of a timestamp's day becomes a range of timestamps.
//   CAST(ts AS DATE) <= DATE '2020-01-01'   =>   ts < TIMESTAMP '2020-01-02 00:00:00'
// Not if the clocks change around the midnight that the range would start or end at.
GRAFT_RULE(UnwrapDateCasts) {
  GRAFT_CASE((test, x, day), test = Comparison(Cast(x, _), Literal(day)),
             when(is_timestamp_column(x) && day.type() == TypeId::date && !day.is_null())) {
    return on_day(test, x, epoch + day.integer(), context);
  };
}

}  // namespace graft::optimizer
