// A plugin with a kind of its own, and a rule over its host's kinds.

#include "graft/tests/trees/toy.h"

namespace toy {

GRAFT_NODE(Twice, Expr, (Expr, child));
inline GRAFT_BEHAVIOUR(Twice) { facts.type = "even"; }

GRAFT_RULE(FindDoubles) {
  GRAFT_CASE((x), Add(x, x), when(deterministic(x))) { return Twice(x); };
}

}  // namespace toy

GRAFT_PLUGIN(module) { module.rule(toy::FindDoubles()); }
