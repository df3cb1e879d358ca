#pragma once

#include <string>

#include "graft/algebra/plans/statement.h"
#include "graft/session/query_plans.h"

namespace graft {

// What `graft explain --phase` prints for a stage.
std::string explain(QueryPlans& query, Stage stage);
// What EXPLAIN gives: the stages of a mode, under headings.
std::string explain(QueryPlans& query, ExplainMode mode);

}  // namespace graft
