#pragma once

// Making caches, and using them: what CACHE TABLE, DataFrame::cache() and every query call.

#include <string>

#include "graft/rules/module.h"
#include "graft/session/cache/cached_plan.h"
#include "graft/session/job.h"

namespace graft::cache {

// Analyzes a query for a cache. The job has not looked up a table before, and from here until the
// cache is added it holds the TableStore's lock for changes.
CacheDefinition define(const Job& job, std::string name, const Plan& query);
// The cache that has just these rows, if there is one.
Cache find(const Job& job, const CacheDefinition& definition);
// Computes the rows, unless they are there.
CachedPlan::Rows fill(const Job& job, const CachedPlan& cache);

// An analyzed plan, reading the rows of each cache that it contains. Fills those that are empty.
Plan use_caches(const Job& job, const Plan& analyzed);

// Provides the table function `caches()`.
void add_listing(Module& module);

}  // namespace graft::cache
