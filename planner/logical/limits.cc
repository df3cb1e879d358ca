#include "graft/planner/logical/properties.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {
namespace {

using Count = std::optional<uint64_t>;

uint64_t saturated_sum(uint64_t a, uint64_t b) { return a + std::min(b, UINT64_MAX - a); }

// `plan` with no more rows than `limit` can use.
Plan capped(const Plan& plan, const LimitNode& limit) {
  if (!limit.count) return plan;
  const uint64_t rows = saturated_sum(*limit.count, limit.offset);
  return has_at_most(rows, plan) ? plan : Limit(rows, 0, plan);
}

}  // namespace

// MergeLimits: two limits become one, and one that cuts nothing goes.
//   FROM (FROM t LIMIT 10) LIMIT 5 OFFSET 8   =>   FROM t LIMIT 2 OFFSET 8
// The smaller count alone would be wrong there: the offset uses up the inner one.
GRAFT_RULE(MergeLimits) {
  GRAFT_CASE((count, child), Limit(count, 0, child), when(!count || has_at_most(*count, child))) {
    return child;
  };
  GRAFT_CASE((outer, inner), outer = Limit(_, _, inner = Limit.where())) {
    Count count = outer->count;
    if (inner->count) {
      const uint64_t left = *inner->count - std::min(*inner->count, outer->offset);
      count = std::min(left, count.value_or(left));
    }
    return Limit(count, saturated_sum(inner->offset, outer->offset), inner->child);
  };
}

// PushLimits: a limit moves below a projection, and is copied to inputs whose rows all come out.
//   (FROM t UNION ALL FROM u) LIMIT 5   =>   ((FROM t LIMIT 5) UNION ALL (FROM u LIMIT 5)) LIMIT 5
// Not to a side of an inner join: its first rows may have no match.
GRAFT_RULE(PushLimits, .order = Order::top_down) {
  GRAFT_CASE((count, offset, columns, child), Limit(count, offset, Project(columns, child)),
             when(all_deterministic(columns))) {
    return Project(columns, Limit(count, offset, child));
  };
  GRAFT_CASE((limit, all), limit = Limit(_, _, all = Union.where())) {
    const auto cap = [&](const Plan& input) { return capped(input, *limit); };
    return limit.with(Limit.child = all.map_children(cap));
  };
  GRAFT_CASE((limit, join), limit = Limit(_, _, join = Join(JoinType::left, _, _, _))) {
    return limit.with(Limit.child = join.with(Join.left = capped(join->left, *limit)));
  };
  GRAFT_CASE((limit, join), limit = Limit(_, _, join = Join(JoinType::right, _, _, _))) {
    return limit.with(Limit.child = join.with(Join.right = capped(join->right, *limit)));
  };
}

}  // namespace graft::optimizer
