#include <optional>

#include "graft/algebra/data/coercion.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/planner/logical/comparisons.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {
namespace {

// Whether a cast keeps different values apart, and in order.
bool widens(DataType from, DataType to) {
  using enum TypeId;
  if (!from.user_name().empty() || !to.user_name().empty()) return false;
  if (from.is(date)) return to.is(timestamp) || to.is(timestamp_ntz);
  if (to.is(float64)) return from.is(float32) || (from.is_integral() && !from.is(bigint));
  if (to.is_integral()) return from.is_integral() && from.id() <= to.id();
  if (!to.is(decimal) || !(from.is_integral() || from.is(decimal))) return false;
  return as_decimal(from).scale() <= to.scale() && !cast_can_fail(from, to);
}

// The value of a narrower type that is next to a wide one, and which side of it that lies on.
struct Neighbour {
  Expr literal;  // absent if the wide value is out of range: all values then lie on that side
  std::weak_ordering side;
};

std::optional<Neighbour> neighbour(const Value& wide, DataType type, Context& context) {
  const auto cast = [&](const Value& value, DataType to) {
    return context.get<const Evaluator>().evaluate(Cast(Literal(value), to), context);
  };
  try {
    const Value narrow = cast(wide, type);
    if (narrow.is_null()) return std::nullopt;
    const Value back = cast(narrow, wide.type());
    // Where a time zone skips a whole day, two dates start at one instant.
    const bool ambiguous = type.is(TypeId::date) &&
                           cast(Value::of_integer(type, narrow.wide() - 1), wide.type()) == back;
    if (ambiguous) return std::nullopt;
    return Neighbour{Literal(narrow), compare(back, wide)};
  } catch (const Error&) {
    if (!type.is_numeric()) return std::nullopt;
    return Neighbour{Expr(), compare(cast(0, wide.type()), wide)};
  }
}

// `outcome`, or NULL where `x` is.
Expr unless_null(const Expr& x, bool outcome) {
  const Expr unknown = Literal(Value::null(TypeId::boolean));
  return outcome ? Expr(Or(IsNotNull(x), unknown)) : And(IsNull(x), unknown);
}

Expr narrowed(const Ref<ComparisonKind>& test, const Expr& x, const Neighbour& bound) {
  const Expr& literal = bound.literal;
  if (bound.side == 0) return test.with(Comparison.left = x, Comparison.right = literal);
  if (test.is(EqualNullSafe)) return Literal(false);
  if (test.is(EqualTo)) return unless_null(x, false);
  if (!asks_order(test)) return {};
  if (!literal) return unless_null(x, asks_less(test) == (bound.side < 0));
  if (asks_less(test)) {
    return bound.side < 0 ? LessThanOrEqual(x, literal) : LessThan(x, literal);
  }
  return bound.side < 0 ? GreaterThan(x, literal) : GreaterThanOrEqual(x, literal);
}

}  // namespace

// EliminateCasts: a cast that changes nothing goes, and so does a step on the way to a wider type.
//   CAST(CAST(int_column AS BIGINT) AS INT)   =>   int_column
// `CAST(CAST(bigint_column AS INT) AS BIGINT)` stays: it checks a range.
GRAFT_RULE(EliminateCasts) {
  GRAFT_CASE((x, type), Conversion(x, type), when(type_of(x) == type)) { return x; };
  GRAFT_CASE((x, step, type), Cast(Cast(x, step), type),
             when(step.is_numeric() && widens(type_of(x), step) &&
                  (type == type_of(x) || (widens(step, type) && widens(type_of(x), type))))) {
    return cast_to(x, type);
  };
}

// UnwrapCasts: the literal takes the column's type, not the other way round, so that a scan can
// test the stored values.
//   CAST(int_column AS DECIMAL(11, 1)) < 2.5   =>   int_column < 3
// `CAST(bigint_column AS DOUBLE) = 1E18` stays: many bigints become that double.
GRAFT_RULE(UnwrapCasts) {
  GRAFT_CASE((test, x, type, value), test = Comparison(Cast(x, type), Literal(value)),
             when(widens(type_of(x), type))) {
    const auto bound = neighbour(value, type_of(x), context);
    return bound ? narrowed(test, x, *bound) : Expr();
  };
  GRAFT_CASE((x, type, candidates), In(Cast(x, type), candidates), when(widens(type_of(x), type))) {
    Exprs possible;
    for (const Expr& candidate : candidates) {
      const auto* literal = candidate.as(Literal);
      const auto bound = literal ? neighbour(literal->value, type_of(x), context) : std::nullopt;
      if (!bound) return {};
      if (bound->side == 0) possible.push_back(bound->literal);
    }
    return possible.empty() && !candidates.empty() ? unless_null(x, false) : In(x, possible);
  };
}

}  // namespace graft::optimizer
