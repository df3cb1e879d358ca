// For the test of the command itself.

#include "graft/algebra/algebra.h"

using namespace graft;

GRAFT_RULE(DropSelfComparison) {
  GRAFT_CASE((x), LessThan(x, x)) { return Literal(false); };
}

GRAFT_PLUGIN(module) { module.rule(DropSelfComparison()); }
