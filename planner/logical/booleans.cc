#include "graft/planner/logical/properties.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {

// SimplifyBooleans: a constant or a repeat decides a connective.
//   a > 0 AND true   =>   a > 0          p OR p   =>   p
// `p OR NOT p` stays, since it is NULL when p is.
GRAFT_RULE(SimplifyBooleans) {
  GRAFT_CASE((x), commutes(And(x, Literal(true))) | commutes(Or(x, Literal(false)))) { return x; };
  GRAFT_CASE((), commutes(And(_, Literal(false)))) { return Literal(false); };
  GRAFT_CASE((), commutes(Or(_, Literal(true)))) { return Literal(true); };
  GRAFT_CASE((x), And(x, x) | Or(x, x), when(deterministic(x))) { return x; };
  GRAFT_CASE((x), PassOnError(x), when(!can_fail(x))) { return x; };
}

// PushNot: NOT moves towards the leaves, and into them where they have an opposite.
//   NOT (a < 1 OR b IS NULL)   =>   a >= 1 AND b IS NOT NULL
// That holds for NaN too, which SQL puts in order after every number.
GRAFT_RULE(PushNot, .order = Order::top_down) {
  GRAFT_CASE((x), Not(Not(x))) { return x; };
  GRAFT_CASE((a, b), Not(And(a, b))) { return Or(Not(a), Not(b)); };
  GRAFT_CASE((a, b), Not(Or(a, b))) { return And(Not(a), Not(b)); };
  GRAFT_CASE((a, b), Not(LessThan(a, b))) { return GreaterThanOrEqual(a, b); };
  GRAFT_CASE((a, b), Not(LessThanOrEqual(a, b))) { return GreaterThan(a, b); };
  GRAFT_CASE((a, b), Not(GreaterThan(a, b))) { return LessThanOrEqual(a, b); };
  GRAFT_CASE((a, b), Not(GreaterThanOrEqual(a, b))) { return LessThan(a, b); };
  GRAFT_CASE((x), Not(IsNull(x))) { return IsNotNull(x); };
  GRAFT_CASE((x), Not(IsNotNull(x))) { return IsNull(x); };
}

// SimplifyComparisons: the literal goes on the right, where scans look for it, and comparisons that
// say something simpler say that.
//   5 < a   =>   a > 5          p = true   =>   p          a <=> NULL   =>   a IS NULL
// `a = a` is true only where `a` cannot be NULL.
GRAFT_RULE(SimplifyComparisons) {
  GRAFT_CASE((c, x), c = Comparison(Literal(_), x), when(!x.is(Literal))) { return mirrored(c); };
  GRAFT_CASE((x), EqualTo(x, Literal(true))) { return x; };
  GRAFT_CASE((x), EqualTo(x, Literal(false))) { return Not(x); };
  GRAFT_CASE((x), EqualNullSafe(x, that(is_null_literal))) { return IsNull(x); };
  GRAFT_CASE((x), EqualTo(x, x), when(deterministic(x) && !nullable(x))) { return Literal(true); };
  GRAFT_CASE((a, b), EqualNullSafe(a, b), when(!nullable(a) && !nullable(b))) {
    return EqualTo(a, b);
  };
}

}  // namespace graft::optimizer
