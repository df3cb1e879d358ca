// Correct rules that invite a false alarm.

#include "graft/tests/check/rules.h"

namespace graft::check_test {
namespace {

GRAFT_RULE(DropPlusZero) {
  GRAFT_CASE((x), commutes(Add(x, Literal(0)))) { return x; };
}

// It removes an overflow.
GRAFT_RULE(DropDoubleNegation) {
  GRAFT_CASE((x), Negate(Negate(x)), when(!type_of(x).is(TypeId::decimal))) { return x; };
}

// Rows come in another order, which LIMIT, first() and sums of floats notice.
GRAFT_RULE(ReverseUnions) {
  GRAFT_CASE((output, inputs), Union(output, inputs)) {
    return Union(output, Plans(inputs.rbegin(), inputs.rend()));
  };
}

GRAFT_RULE(MirrorRightJoins) {
  GRAFT_CASE((join, l, r, on), join = Join(JoinType::right, l, r, on)) {
    return Project(to_exprs(output_of(join)), Join(JoinType::left, r, l, on));
  };
}

// The first row of a group may be any.
GRAFT_RULE(LastAsFirst) {
  GRAFT_CASE((x), AggregateCall("last", list(x), false, Expr())) {
    return call("first", {x}, context);
  };
}

// Other random numbers, with the same odds.
GRAFT_RULE(MirrorRandomNumbers) {
  GRAFT_CASE((random), random = Call("rand", _)) { return Subtract(Literal(1.0), random); };
}

}  // namespace

std::vector<Module> sound_rules() {
  return {plugin_of(DropPlusZero()),
          plugin_of(DropDoubleNegation()),
          plugin_of(ReverseUnions(), after("Finish")),
          plugin_of(MirrorRightJoins(), before("Rewrites")),
          plugin_of(LastAsFirst()),
          plugin_of(MirrorRandomNumbers(), after("Finish"))};
}

}  // namespace graft::check_test
