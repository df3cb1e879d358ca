#pragma once

// Plans as JSON, and back. docs/plan-json.md describes the format.

#include <string>
#include <string_view>

#include "graft/session/query_plans.h"

namespace graft {

// The plan at a stage up to `physical`, with its columns numbered from 1.
std::string save_plan(QueryPlans& query, Stage stage);

// A query that goes on from the stage at which it was saved. Its tables, functions and handles are
// looked up by name in the job's session. Throws INVALID_PLAN if it is damaged or does not fit
// them.
QueryPlans load_plan(Job job, std::string_view json);

}  // namespace graft
