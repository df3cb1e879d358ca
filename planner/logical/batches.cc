#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/plans/contracts.h"
#include "graft/planner/logical/from_lists.h"
#include "graft/planner/logical/hints.h"
#include "graft/planner/logical/key_rules.h"
#include "graft/planner/logical/relation_rules.h"
#include "graft/planner/logical/rules.h"
#include "graft/planner/logical/top_rows.h"

GRAFT_PLUGIN(module) {
  using namespace graft;
  using namespace graft::optimizer;
  using enum Strategy;

  module.phase(
      phases::optimization,
      {
          // Folding comes first: unnesting takes a slower way round whatever can fail.
          {"Subqueries",
           once,
           {OrderFromLists(), InlineSharedQueries(), FoldConstants(), InlineLateralGenerators(),
            HoistMapReads(), UnnestSubqueries(), PlaceHints()}},
          {.name = "Rewrites",
           .strategy = fixed_point,
           .rules = {FoldConstants(),
                     PropagateNulls(),
                     EliminateCasts(),
                     SimplifyChoices(),
                     PushNot(),
                     SimplifyBooleans(),
                     SimplifyComparisons(),
                     UnwrapCasts(),
                     SimplifyLike(),
                     SimplifyConditions(),
                     MergeUnions(),
                     MergeProjects(),
                     MergeFilters(),
                     SimplifyMarkJoins(),
                     PushFilters(),
                     PruneGroupingSets(),
                     SplitSharedQueries(),
                     SimplifySingleJoins(),
                     SimplifyUnmatchedJoins(),
                     EliminateOuterJoins(),
                     MergeLimits(),
                     PushLimits(),
                     EliminateSorts(),
                     PropagateEmptyRelations()},
           .is_default = true},
          // After the default batch, whose plugins see arithmetic as it was written.
          {"Comparisons", fixed_point, {UnwrapArithmetic(), UnwrapDateCasts()}},
          {"Columns", once, {PruneColumns(), NarrowSharedQueries()}},
          {"Keys",
           once,
           {EliminateSelfJoins(), SimplifyDistinctCalls(), EliminateAggregates(), PruneSortKeys(),
            PruneGroupingKeys(), EliminateUnreadJoins(), EliminateUnseenDistincts()}},
          // Once only: these add copies of conditions that stay where they are.
          {"Inference", once, {PushSemiJoins(), InferFromEqualities(), InferFromJoinConditions()}},
          {"Pushdown",
           fixed_point,
           {PushFilters(), EliminateOuterJoins(), SimplifyConditions(), SimplifyRanges(),
            PropagateEmptyRelations()}},
          {"Leftovers", once, {PruneColumns()}},
          {"Sharing", once, {ShareSubplans(), ShareInvariants()}},
          {"Top rows", once, {DeferProjections(), PushTopRows()}},
          {"Finish",
           once,
           {EliminateDistinctCalls(), MergeProjects(), ShareSubexpressions(), RefreshNullability(),
            EliminateProjects(), PlaceHints()}},
          // Last, so that no other rule meets a narrowed type.
          {"Fields", once, {PruneFields()}},
      });

  module.contract(phases::optimization, stays_resolved);
  module.contract(phases::optimization, keeps_schema);
  module.contract(phases::optimization, no_dangling_columns);
}
