// Graft has a rule of this name, so this one is known as merge_filters.MergeFilters.

#include "graft/algebra/algebra.h"

using namespace graft;

// MergeFilters: two stacked filters become one, the inner condition first.
//   FROM (FROM t WHERE a > 0) WHERE b < 5   =>   FROM t WHERE a > 0 AND b < 5
// The order stays: `a > 0` may be what keeps `10 / a` from failing.
GRAFT_RULE(MergeFilters) {
  GRAFT_CASE((a, b, child), Filter(b, Filter(a, child)), when(deterministic(a))) {
    return Filter(And(a, b), child);
  };
}

GRAFT_PLUGIN(module) { module.rule(MergeFilters()); }
