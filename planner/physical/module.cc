#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/plans/contracts.h"
#include "graft/planner/cost/estimator.h"
#include "graft/planner/physical/plan_table_operators.h"
#include "graft/planner/physical/rank_limits.h"
#include "graft/planner/physical/rules.h"

GRAFT_PLUGIN(module) {
  using namespace graft;
  using namespace graft::planner;
  using enum Strategy;

  // ChoosePlan runs the on-demand batches, so that they share one Estimator.
  module.phase(phases::planning,
               {{"Estimates", on_demand, {EstimateNodes()}},
                {std::string(join_order_batch), on_demand, {InlineForJoinFilters(), OrderJoins()}},
                {"Strategies",
                 on_demand,
                 {PushQueriesIntoSources(), PushFiltersIntoSources(), PlanScans(), PlanTopRows(),
                  PlanBasicOperators(), PlanTableOperators(), PlanAggregates(), PlanGroupJoins(),
                  CarryDecidedKeys(), RollUpGroupingSets(), PushAggregatesBelowJoins(),
                  PushAggregatesBelowUnions(), PlanJoins()}},
                {std::string(join_filters_batch), on_demand, {PlaceJoinFilters()}},
                {"Choice", once, {ChoosePlan()}},
                {"Preparation", once, {TrimColumns(), LimitWindowRanks()}}});
  module.contract(phases::planning, keeps_schema);
  module.contract(phases::planning, no_dangling_columns);
}
