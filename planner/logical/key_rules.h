#pragma once

// The rules that rest on keys, and those that reason about the values a column can have.

#include "graft/algebra/algebra.h"

namespace graft::optimizer {

// needless_joins.cc
Rule EliminateUnreadJoins();
Rule EliminateUnseenDistincts();
// self_joins.cc
Rule EliminateSelfJoins();
// joins.cc
Rule SimplifyUnmatchedJoins();
// needless_groups.cc
Rule EliminateAggregates();
Rule SimplifyDistinctCalls();
Rule PruneGroupingKeys();
// sorts.cc
Rule PruneSortKeys();
// ranges.cc
Rule SimplifyRanges();
// bare_columns.cc
Rule UnwrapArithmetic();
Rule UnwrapDateCasts();
// grouping_sets.cc
Rule PruneGroupingSets();

}  // namespace graft::optimizer
