#pragma once

// What the rules on FROM and WITH share.

#include "graft/analyzer/resolution/names.h"

namespace graft::analyzer {

// The columns of `plan`, as those of a table with that name.
NamedPlan qualified(const TableName& name, const Plan& plan);

// Whether a rule must see this node before its children are resolved.
bool scopes_own_children(const Plan& plan);

// One use of the WITH query that has this name. Absent if none in scope has.
Plan read_common_table(const TableName& name, Context& context);
// A plan that another job resolved, made fit to stand beside this one's shared queries.
Plan with_fresh_shared_ids(const Plan& plan, Context& context);
// The input of a LIMIT. The recursions that feed it row by row lose their limits on rows.
Plan under_limit(const Plan& input);

// The UNION at the heart of a recursive definition: `anchor` may not read it, and `step` may.
// `table` is its position in Resolver::common_tables.
GRAFT_NODE(RecursiveUnion, Plan, (uint64_t, table), (ColumnNames, columns), (bool, distinct),
           (std::optional<uint64_t>, max_levels), (Plan, anchor), (Plan, step));
inline GRAFT_BEHAVIOUR(RecursiveUnion) { facts.resolved = false; }

}  // namespace graft::analyzer
