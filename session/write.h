#pragma once

#include "graft/algebra/interfaces/source.h"
#include "graft/session/query_plans.h"

namespace graft {

// Runs a query into a source, and commits. It fills in the request's `schema` and `parts`, and
// checks `partition_by`, whose names may be in any letter case. Caches of that data are dropped.
void write_query(QueryPlans& query, const DataSource& source, WriteRequest request);

// Its two steps. The source writes under `settings`.
void require_outside_warehouse(const Job& job, const Options& options);
void write_table(QueryPlans& query, const DataSource& source, WriteRequest request,
                 const Settings& settings);

}  // namespace graft
