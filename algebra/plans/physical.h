#pragma once

// Physical plans. Their expressions hold no subqueries, and read only their children's columns.

#include <cstdint>
#include <optional>
#include <vector>

#include "graft/algebra/expressions/attribute.h"
#include "graft/algebra/plans/relation_ref.h"
#include "graft/trees/node.h"

namespace graft {

struct PhysicalFacts;
GRAFT_TREE(Physical, PhysicalFacts);
using Physicals = std::vector<Physical>;

// How a node's rows are spread over its partitions.
struct Distribution {
  enum class Form : uint8_t { any, single, hashed, ranged };
  Form form = Form::any;
  Exprs keys{};  // rows that agree on them share a partition
};

struct PhysicalFacts : Facts {
  PhysicalFacts(const Physical& plan, Behaviour<PhysicalFacts> behaviour);

  Attributes output;  // default: the children's columns, one child after another
  Distribution distribution;
  Exprs ordering;  // the SortOrders that the rows follow, from partition to partition
};

inline const Attributes& output_of(const Physical& plan) { return plan.facts().output; }

// `filters` are what the relation has accepted, over InputColumns of its schema.
GRAFT_NODE(ScanExec, Physical, (RelationRef, relation), (Ordinals, ordinals), (Attributes, output),
           (Exprs, filters));
GRAFT_BEHAVIOUR(ScanExec);
GRAFT_SHOW(ScanExec);

GRAFT_NODE(ValuesExec, Physical, (Attributes, output), (Exprs, rows));
GRAFT_BEHAVIOUR(ValuesExec);
GRAFT_SHOW(ValuesExec);

GRAFT_NODE(FilterExec, Physical, (Expr, condition), (Physical, child));
GRAFT_BEHAVIOUR(FilterExec);
GRAFT_SHOW(FilterExec);

GRAFT_NODE(ProjectExec, Physical, (Exprs, columns), (Physical, child));
GRAFT_BEHAVIOUR(ProjectExec);
GRAFT_SHOW(ProjectExec);

// `keys` are named. Each of `aggregates` is an Alias of one AggregateCall, which is not DISTINCT.
GRAFT_NODE(HashAggregateExec, Physical, (Exprs, keys), (Exprs, aggregates), (Physical, child));
GRAFT_BEHAVIOUR(HashAggregateExec);
GRAFT_SHOW(HashAggregateExec);

// What a hash join gives:
//   inner                    the pairs that match
//   probe_outer, build_outer those, and that side's other rows with NULLs; `full` does both
//   single                   as probe_outer, but a second match is an error
//   probe_semi, build_semi   that side's rows that have a match; *_anti, those that have none
//   mark                     each probe row with `mark`, as the logical MarkJoin defines it
//   mark_in                  the same where the one key is the test, and there is no other
//   condition
GRAFT_ENUM(JoinMode, inner, probe_outer, build_outer, full, single, probe_semi, probe_anti,
           build_semi, build_anti, mark, mark_in);

// Runs `build` to its end, and then all of `probe`.
//
// Each of `keys` is an EqualTo or an EqualNullSafe with the probe side on the left. With no keys it
// is a nested-loop join. `residual` is checked for the pairs whose keys match, and `test` for those
// that pass; either may be absent. `output` is the columns to give, in any order: the sides', and
// the Attribute `mark` in the modes that have one. `id`, unless 0, is for JoinFilterExecs.
GRAFT_NODE(HashJoinExec, Physical, (JoinMode, mode), (Physical, probe), (Physical, build),
           (Exprs, keys), (Maybe<Expr>, residual), (Maybe<Expr>, test), (Maybe<Expr>, mark),
           (Attributes, output), (uint32_t, id));
GRAFT_BEHAVIOUR(HashJoinExec);
GRAFT_SHOW(HashJoinExec);

// Stands anywhere in the probe side of the join with that id, and may drop the rows whose `value`
// is NULL or is not among the build side's values of `keys[key]`, an EqualTo of the same type. It
// costs about a nanosecond a row, and switches itself off if it drops few. A `steady` one does not:
// it drops all of the rows with one value or none of them, as an aggregate above it may need.
GRAFT_NODE(JoinFilterExec, Physical, (uint32_t, join), (uint32_t, key), (Expr, value),
           (bool, steady), (Physical, child));
GRAFT_BEHAVIOUR(JoinFilterExec);
GRAFT_SHOW(JoinFilterExec);

// With a `limit`, gives only that many of the first rows.
GRAFT_NODE(SortExec, Physical, (Exprs, order), (std::optional<uint64_t>, limit), (Physical, child));
GRAFT_BEHAVIOUR(SortExec);
GRAFT_SHOW(SortExec);

GRAFT_NODE(LimitExec, Physical, (std::optional<uint64_t>, count), (uint64_t, offset),
           (Physical, child));
GRAFT_BEHAVIOUR(LimitExec);
GRAFT_SHOW(LimitExec);

GRAFT_NODE(UnionExec, Physical, (Attributes, output), (Physicals, inputs));
GRAFT_BEHAVIOUR(UnionExec);
GRAFT_SHOW(UnionExec);

GRAFT_NODE(ExpandExec, Physical, (Attributes, output), (Exprs, projections), (Physical, child));
GRAFT_BEHAVIOUR(ExpandExec);
GRAFT_SHOW(ExpandExec);

}  // namespace graft
