#pragma once

// The optimizer's rules, by file. Each is described where it is defined.
//
// All keep to two laws. A rewrite may remove an error, never add one: what can fail stays behind
// whatever guards it. And what is not deterministic is neither copied nor moved.

#include "graft/algebra/algebra.h"

namespace graft::optimizer {

// constants.cc
Rule FoldConstants();
Rule PropagateNulls();
// booleans.cc
Rule SimplifyBooleans();
Rule PushNot();
Rule SimplifyComparisons();
// conditions.cc
Rule SimplifyConditions();
// choices.cc
Rule SimplifyChoices();
// casts.cc
Rule EliminateCasts();
Rule UnwrapCasts();
// like.cc
Rule SimplifyLike();

// subqueries.cc
Rule UnnestSubqueries();
// filters.cc
Rule MergeFilters();
Rule PushFilters();
// joins.cc
Rule SimplifyMarkJoins();
Rule SimplifySingleJoins();
Rule EliminateOuterJoins();
Rule PushSemiJoins();
// implied_filters.cc
Rule InferFromEqualities();
Rule InferFromJoinConditions();
// projections.cc
Rule MergeProjects();
Rule EliminateProjects();
// pruning.cc
Rule PruneColumns();
// fields.cc
Rule PruneFields();
// limits.cc
Rule MergeLimits();
Rule PushLimits();
// sorts.cc
Rule EliminateSorts();
// unions.cc
Rule MergeUnions();
// empty.cc
Rule PropagateEmptyRelations();
// distinct.cc
Rule EliminateDistinctCalls();
// nullability.cc
Rule RefreshNullability();

}  // namespace graft::optimizer
