#include "graft/planner/logical/sorts.h"

#include "graft/planner/logical/building.h"
#include "graft/planner/logical/properties.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {
namespace {

bool ignores_order(const Plan& aggregate) {
  const auto ignores = [](const Ref<AggregateCallKind>& call) {
    const std::string& name = call->function.name;
    if (name == "sum" || name == "avg") return !type_of(call->arguments[0]).is_floating();
    return name == "count" || name == "min" || name == "max";
  };
  return std::ranges::all_of(collect(Tuple(aggregate.children<Expr>()), AggregateCall), ignores);
}

bool has_sort(const Plan& plan) { return plan.may_contain(Sort); }

}  // namespace

Plan unsorted(const Plan& plan) {
  Plans above;
  Plan below = plan;
  while (below.may_contain(Sort) && (below.is(Project) || below.is(Filter))) {
    above.push_back(std::exchange(below, below.children()[0]));
  }
  if (!below.is(Sort) || !deterministic(plan)) return plan;
  below = below.as(Sort)->child;
  for (; !above.empty(); above.pop_back()) {
    below = above.back().map_children([&](const Plan&) { return below; });
  }
  return below;
}

// EliminateSorts: an order that nothing can see is not made.
//   SELECT max(a) FROM (FROM t ORDER BY b)   =>   SELECT max(a) FROM t
// `first(a)` sees it, and so does a LIMIT.
GRAFT_RULE(EliminateSorts) {
  GRAFT_CASE((child), Sort(_, child), when(has_at_most(1, child))) { return child; };
  GRAFT_CASE((order, child), Sort(order = has(SortOrder(Literal(_), _, _)), child)) {
    const Exprs keys =
        only(order, [](const Expr& e) { return !e.as(SortOrder)->child.is(Literal); });
    return keys.empty() ? child : Sort(keys, child);
  };
  GRAFT_CASE((node), node = Sort.where() | Join.where() | MarkJoin.where(), when(has_sort(node))) {
    return node.map_children(unsorted);
  };
  GRAFT_CASE((node), node = Aggregate.where(), when(has_sort(node) && ignores_order(node))) {
    return node.map_children(unsorted);
  };
}

}  // namespace graft::optimizer
