// A house rule, checked once a query is resolved and before anything runs.

#include "graft/algebra/algebra.h"

using namespace graft;

// CheckFloatEquality: refuses `WHERE ratio = 0.3`. The error points at the node that matched.
// It enters subqueries, and being mandatory, no setting switches it off.
GRAFT_RULE(CheckFloatEquality, .scope = Scope::enter_nested, .mandatory = true) {
  GRAFT_CASE((a), EqualTo(a, _), when(type_of(a).is_floating())) {
    throw Error("FLOAT_EQUALITY",
                fmt::format("Values of {} are seldom exactly equal: compare within a tolerance.",
                            to_sql(type_of(a))));
  };
}

GRAFT_PLUGIN(module) { module.rule(CheckFloatEquality(), inside("Checks")); }
