#pragma once

#include "graft/algebra/plans/statement.h"

namespace graft {

// Unlike Explain, it runs the query.
GRAFT_NODE(ExplainAnalyze, Statement, (Plan, query));

}  // namespace graft
