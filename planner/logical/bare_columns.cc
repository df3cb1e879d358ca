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

// `test` of a part of a date or timestamp, which has the value of its literal on these days.
Expr on_days(const Test& test, const Expr& x, absl::CivilDay first, absl::CivilDay end,
             Context& context) {
  if (first.year() < 1 || first.year() > 9999) return {};
  if (type_of(x).is(TypeId::date)) return in_range(test, x, first - epoch, end - epoch);
  const absl::TimeZone zone = type_of(x).is(TypeId::timestamp)
                                  ? context.get<const Settings>().time_zone()
                                  : absl::UTCTimeZone();
  // Near a change of the clocks, a day may start twice.
  const auto start_of = [&](absl::CivilDay day) -> std::optional<int64_t> {
    const absl::Time start = absl::FromCivil(day, zone);
    const int offset = zone.At(start).offset;
    if (zone.At(start - absl::Hours(25)).offset != offset) return std::nullopt;
    if (zone.At(start + absl::Hours(25)).offset != offset) return std::nullopt;
    return absl::ToUnixMicros(start);
  };
  const auto from = start_of(first);
  const auto until = start_of(end);
  return from && until ? in_range(test, x, *from, *until) : Expr();
}

bool is_datetime_column(const Expr& x) {
  return x.is(Attribute) && type_of(x).is_datetime() && type_of(x).user_name().empty();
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

// UnwrapDateParts: a test of a column's year or day becomes a range of the column.
//   year(d) = 2020   =>   d >= DATE '2020-01-01' AND d < DATE '2021-01-01'
// Not for a timestamp if the clocks change around the midnight that the range would start at.
GRAFT_RULE(UnwrapDateParts) {
  GRAFT_CASE(
      (test, x, year),
      test = Comparison(Call("year", list(Cast(x, DataType(TypeId::date)))) | Call("year", list(x)),
                        Literal(year)),
      when(is_datetime_column(x) && is_integer(year))) {
    const absl::CivilDay first(year.integer(), 1, 1);
    return on_days(test, x, first, absl::CivilDay(first.year() + 1, 1, 1), context);
  };
  GRAFT_CASE((test, x, day), test = Comparison(Cast(x, _), Literal(day)),
             when(is_datetime_column(x) && day.type() == TypeId::date && !day.is_null())) {
    return on_days(test, x, epoch + day.integer(), epoch + day.integer() + 1, context);
  };
}

}  // namespace graft::optimizer
