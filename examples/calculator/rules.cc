#include "formula.h"
#include "graft/trees/walk.h"

namespace calculator {

using namespace graft;

GRAFT_RULE(Differentiate, .order = Order::top_down) {
  GRAFT_CASE((x), Derivative(Variable(x), x)) { return Number(1); };
  GRAFT_CASE((), Derivative(Number(_) | Variable(_), _)) { return Number(0); };
  GRAFT_CASE((op, a, b, x), Derivative(op = Operation(a, b), x)) {
    const Formula da = Derivative(a, x);
    const Formula db = Derivative(b, x);
    if (op.is(Product)) return Sum(Product(da, b), Product(a, db));
    return op.with(Operation.left = da, Operation.right = db);
  };
}

// A derivative by `name` has to be taken before `name` is replaced, and an inner Let may hide it.
GRAFT_RULE(Substitute) {
  GRAFT_CASE((name, value, body), Let(name, value, body),
             when(!contains(body, Derivative) && !contains(body, Let))) {
    return body.transform(GRAFT_CASES {
      GRAFT_CASE((), Variable(name)) { return value; };
    });
  };
}

GRAFT_RULE(Fold) {
  GRAFT_CASE((a, b), Sum(Number(a), Number(b))) { return Number(a + b); };
  GRAFT_CASE((a, b), Difference(Number(a), Number(b))) { return Number(a - b); };
  GRAFT_CASE((a, b), Product(Number(a), Number(b))) { return Number(a * b); };
}

GRAFT_RULE(Simplify) {
  GRAFT_CASE((x), commutes(Sum(x, Number(0))) | commutes(Product(x, Number(1))) |
                      Difference(x, Number(0))) {
    return x;
  };
  GRAFT_CASE((), commutes(Product(_, Number(0)))) { return Number(0); };
  GRAFT_CASE((x), Difference(x, x)) { return Number(0); };
  GRAFT_CASE((x), Sum(x, x)) { return Product(Number(2), x); };
}

Module calculation() {
  Module module("calculator");
  module.phase("calculation", {{"Expand", Strategy::fixed_point, {Differentiate(), Substitute()}},
                               {"Reduce", Strategy::fixed_point, {Fold(), Simplify()}}});
  return module;
}

}  // namespace calculator
