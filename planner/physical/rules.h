#pragma once

// The planning phase's rules. module.cc puts them in order.

#include <string_view>

#include "graft/rules/rule.h"

namespace graft::planner {

// The batches that ChoosePlan runs before and after it asks the strategies.
inline constexpr std::string_view join_order_batch = "Join order";
inline constexpr std::string_view join_filters_batch = "Join filters";

Rule InlineForJoinFilters();
Rule OrderJoins();
Rule PlanScans();
Rule PushFiltersIntoSources();
Rule PushQueriesIntoSources();
Rule PlanBasicOperators();
Rule PlanTopRows();
Rule PlanAggregates();
Rule PlanGroupJoins();
Rule CarryDecidedKeys();
Rule RollUpGroupingSets();
Rule PushAggregatesBelowJoins();
Rule PushAggregatesBelowUnions();
Rule PlanJoins();
Rule PlaceJoinFilters();
Rule ChoosePlan();
Rule TrimColumns();

}  // namespace graft::planner
