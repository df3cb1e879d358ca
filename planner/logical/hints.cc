#include "graft/algebra/plans/hints.h"

#include "graft/algebra/algebra.h"
#include "graft/planner/logical/hints.h"

namespace graft::optimizer {
namespace {

bool is_join(const Plan& plan) { return plan.is(Join) || plan.is(MarkJoin); }

Plan without_hint(const Plan& plan) { return plan.is(Hinted) ? plan.as(Hinted)->child : plan; }

// `plan`, whose children have had their hints raised to the top.
Plan raised(const Plan& plan) {
  const Plans children = plan.children();
  Plan bare = plan.map_children(without_hint);
  const auto* inner = children.size() == 1 ? children[0].as(Hinted) : nullptr;
  if (!inner) return bare;
  const auto* outer = plan.as(Hinted);
  if (!outer) return Hinted(inner->hint, inner->leading, bare);
  return Hinted(outer->hint != JoinHint::none ? outer->hint : inner->hint,
                outer->leading != 0 ? outer->leading : inner->leading, inner->child);
}

}  // namespace

// PlaceHints: a hint moves up to the nearest join, where it is in no rule's way, or else goes.
//   FROM t JOIN (SELECT /*+ BROADCAST(u) */ k FROM u LIMIT 9) v USING (k)
//     =>   SELECT /*+ BROADCAST(v) */ ... FROM t JOIN (SELECT k FROM u LIMIT 9) v USING (k)
// It does not rise out of one input of a union: it says nothing of the others.
GRAFT_RULE(PlaceHints, .order = Order::root_only, .mandatory = true) {
  GRAFT_CASE((root), root = any<Plan>(), when(contains(root, Hinted))) {
    return without_hint(root.transform(GRAFT_CASES {
      GRAFT_CASE((plan), plan = any<Plan>(), when(plan.may_contain(Hinted) && !is_join(plan))) {
        return raised(plan);
      };
    }));
  };
}

}  // namespace graft::optimizer
