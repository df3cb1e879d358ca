#include "graft/planner/logical/sorts.h"

#include "graft/algebra/plans/dependencies.h"
#include "graft/algebra/plans/window.h"
#include "graft/planner/logical/building.h"
#include "graft/planner/logical/key_rules.h"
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

// Those of `keys` that can differ between rows that agree on `settled` and on the keys before them.
Exprs undecided(const Exprs& keys, ColumnSet settled, const Plan& child) {
  const Dependencies& known = dependencies(child);
  const auto is_exact = [](const AttributeRef& read) {
    return agreeing_means_identical(read->type);
  };
  settled = known.closure(std::move(settled));
  Exprs kept;
  for (const Expr& key : keys) {
    const Expr& value = key.is(SortOrder) ? key.as(SortOrder)->child : key;
    const bool is_decided =
        deterministic(value) && reads_only(value, settled) &&
        (value.is(Attribute) || std::ranges::all_of(collect(value, Attribute), is_exact));
    if (is_decided) continue;
    kept.push_back(key);
    if (value.is(Attribute)) settled = known.closure(settled | references(value));
  }
  return kept;
}

// A list that had keys keeps one, which a RANGE frame may count from.
Plan with_undecided_keys(const Ref<WindowKind>& window) {
  const auto pruned = [&](const Exprs& keys, ColumnSet settled) {
    const Exprs kept = keys.size() > 1 ? undecided(keys, std::move(settled), window->child) : keys;
    return kept.empty() && !keys.empty() ? Exprs{keys[0]} : kept;
  };
  const auto is_column = [](const Expr& key) { return key.is(Attribute); };
  return window.with(
      Window.partition = pruned(window->partition, {}),
      Window.order = pruned(window->order, references(only(window->partition, is_column))));
}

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

// PruneSortKeys: a sort or window key that those before it decide breaks no ties.
//   WHERE b = 5 ORDER BY b, unique_id, a   =>   WHERE b = 5 ORDER BY unique_id
// In `ORDER BY a, unique_id`, both count.
GRAFT_RULE(PruneSortKeys) {
  GRAFT_CASE((order, child), Sort(order, child)) {
    const Exprs keys = undecided(order, {}, child);
    if (keys.size() == order.size()) return {};
    return keys.empty() ? child : Sort(keys, child);
  };
  GRAFT_CASE((window), window = Window.where()) { return with_undecided_keys(window); };
}

}  // namespace graft::optimizer
