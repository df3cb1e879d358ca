#pragma once

// The statements that gather statistics, and the one that shows what the planner makes of them.

#include "graft/algebra/plans/catalog_statements.h"

namespace graft {

// Each goes further than the one before. `size` is NOSCAN.
GRAFT_ENUM(AnalyzeScope, size, rows, named_columns, all_columns);

// `partition` is as in Insert.
GRAFT_NODE(AnalyzeTable, Statement, (TableName, name), (Exprs, partition), (AnalyzeScope, scope),
           (ColumnNames, columns));
// An empty `database` is the current one.
GRAFT_NODE(AnalyzeTables, Statement, (TableName, database), (AnalyzeScope, scope));

GRAFT_NODE(ExplainCost, Statement, (Plan, query));

}  // namespace graft
