// For the test of the command itself.

#include "graft/algebra/algebra.h"

using namespace graft;

// Wrong only for NULL, so that the script which shows it gives the same in every run.
GRAFT_RULE(DropSelfComparison) {
  GRAFT_CASE((x), LessThan(x, x), when(deterministic(x))) { return Literal(false); };
}

GRAFT_PLUGIN(module) { module.rule(DropSelfComparison()); }
