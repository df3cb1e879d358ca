#include "graft/algebra/algebra.h"

using namespace graft;

// SimplifyAbs: an absolute value is its own absolute value.
//   abs(abs(a))   =>   abs(a)
GRAFT_RULE(SimplifyAbs) {
  GRAFT_CASE((inner), Call("abs", list(inner = Call("abs", _)))) { return inner; };
}

// With no placement, a rule joins the optimizer's main batch. `graft rules` lists the others.
GRAFT_PLUGIN(module) { module.rule(SimplifyAbs()); }
