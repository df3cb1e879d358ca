#pragma once

// What is left of WITH after analysis: queries that are computed once, and recursive ones.

#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/plan.h"

namespace graft {

// One use of a query that is computed once. All uses with one `id` give the same rows, with their
// `columns` in the same order. Each has its own copy of the query, so that the plan stays a tree,
// and the first that is needed runs. `columns` are Attributes of the child, which reads no outer
// column and no WorkingTable of a Recursion around it.
GRAFT_NODE(Shared, Plan, (uint32_t, id), (Exprs, columns), (Plan, child));
GRAFT_BEHAVIOUR(Shared);
GRAFT_SHOW(Shared);

GRAFT_NODE(SharedExec, Physical, (uint32_t, id), (Exprs, columns), (Physical, child));
GRAFT_BEHAVIOUR(SharedExec);
GRAFT_SHOW(SharedExec);

// Gives rows level by level: those of `anchor`, and then those that `step` makes of the level
// before, until a level is empty. It defines the columns of `output`, which both have by position
// and type. It is an error to pass `max_levels`, or to reach `max_rows`.
GRAFT_NODE(Recursion, Plan, (uint32_t, id), (Attributes, output), (Plan, anchor), (Plan, step),
           (std::optional<uint64_t>, max_levels), (std::optional<uint64_t>, max_rows));
GRAFT_BEHAVIOUR(Recursion);
GRAFT_SHOW(Recursion);

GRAFT_NODE(RecursionExec, Physical, (uint32_t, id), (Attributes, output), (Physical, anchor),
           (Physical, step), (std::optional<uint64_t>, max_levels),
           (std::optional<uint64_t>, max_rows));
GRAFT_BEHAVIOUR(RecursionExec);
GRAFT_SHOW(RecursionExec);

// In the step of the Recursion with that id: the rows of the level before.
GRAFT_NODE(WorkingTable, Plan, (uint32_t, id), (Attributes, output));
GRAFT_BEHAVIOUR(WorkingTable);
GRAFT_SHOW(WorkingTable);

GRAFT_NODE(WorkingTableExec, Physical, (uint32_t, id), (Attributes, output));
GRAFT_BEHAVIOUR(WorkingTableExec);
GRAFT_SHOW(WorkingTableExec);

// Whether a plan gives the same for every row of the queries around it, and at every level of the
// recursions around it.
bool is_self_contained(const Plan& plan);

// Whether `input` has the columns that `output` promises, by position.
bool has_columns_like(const Attributes& output, const Attributes& input);

}  // namespace graft
