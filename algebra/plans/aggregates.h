#pragma once

// Ways to aggregate besides HashAggregateExec. As there, each of `aggregates` is an Alias of one
// AggregateCall, and its column follows those of `output`.

#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/plan.h"

namespace graft {

inline constexpr size_t max_roll_up_keys = 64;
// Each grouping set that is being filled has buffers of its own.
inline constexpr size_t max_separate_sets = 1024;

// The value of one of an Expand's columns in each of its projections.
Exprs values_of(const Attributes& output, const Exprs& projections, ColumnId column);
// Whether such values are integer Literals that all differ.
bool tells_sets_apart(const Exprs& values);

// Grouping sets, each computed from the smallest that includes it. A set is a Tuple with a Literal
// or one of the child's columns for each of `output`. No two rows of the child agree on all the
// columns that the sets have.
GRAFT_NODE(RollUpExec, Physical, (Attributes, output), (Exprs, sets), (Exprs, aggregates),
           (Physical, child));
GRAFT_BEHAVIOUR(RollUpExec);
GRAFT_SHOW(RollUpExec);

// Makes each row a group, whose keys are the Attributes `keys`, and adds its number as the
// Attribute `mark`. Only the planner makes the logical node.
GRAFT_NODE(NumberGroups, Plan, (Exprs, keys), (Expr, mark), (Plan, child));
GRAFT_BEHAVIOUR(NumberGroups);

GRAFT_NODE(NumberGroupsExec, Physical, (Exprs, keys), (Expr, mark), (Physical, child));
GRAFT_BEHAVIOUR(NumberGroupsExec);
GRAFT_SHOW(NumberGroupsExec);

// Aggregates joined rows with no hash table but the join's: `number` is the mark of a
// NumberGroupsExec below, and `output` is that node's keys.
GRAFT_NODE(GroupJoinExec, Physical, (Attributes, output), (Expr, number), (Exprs, aggregates),
           (Physical, child));
GRAFT_BEHAVIOUR(GroupJoinExec);
GRAFT_SHOW(GroupJoinExec);

}  // namespace graft
