#pragma once

#include "graft/algebra/interfaces/source.h"
#include "graft/session/query_plans.h"

namespace graft {

// Runs a query into a source, and commits. It fills in the request's `schema` and `parts`, and
// checks `partition_by`, whose names may be in any letter case. Caches of that data are dropped.
void write_query(QueryPlans& query, const DataSource& source, WriteRequest request);
// The same, for a folder of the session's warehouse, which write_query() refuses to touch.
void write_in_warehouse(QueryPlans& query, const DataSource& source, WriteRequest request);

}  // namespace graft
