#include <ranges>

#include "graft/algebra/plans/extend.h"
#include "graft/algebra/plans/window.h"
#include "graft/planner/logical/building.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {
namespace {

using Positions = std::vector<size_t>;

Positions positions_in(const Attributes& output, const ColumnSet& needed) {
  Positions found;
  for (size_t i = 0; i < output.size(); ++i) {
    if (needed.contains(output[i]->id)) found.push_back(i);
  }
  return found;
}

template <class T>
std::vector<T> picked(const std::vector<T>& list, const Positions& positions) {
  std::vector<T> found;
  found.reserve(positions.size());
  for (const size_t position : positions) found.push_back(list[position]);
  return found;
}

Exprs picked_from_each(Exprs tuples, const Positions& positions) {
  for (Expr& tuple : tuples) tuple = Tuple(picked(tuple.as(Tuple)->values, positions));
  return tuples;
}

// No two nodes define one id, so one set serves the whole plan: on the way down, it holds what the
// nodes so far read, and only a node's ancestors can read its columns.
Plan pruned(const Plan& plan) {
  ColumnSet needed = output_ids(plan);
  const auto is_needed = [&](const Expr& named) { return needed.contains(id_of(named)); };
  const auto has_spare = [&](const Plan& node) { return !needed.includes(output_ids(node)); };
  const auto keep = [&](const Plan& node) {
    needed |= node.facts().needs;
    return node;
  };

  return plan.transform_down(GRAFT_CASES {
    GRAFT_CASE((scan), scan = Scan.where()) {
      const Positions kept = positions_in(scan->output, needed);
      if (kept.size() == scan->output.size()) return {};
      return Scan(scan->relation, picked(scan->ordinals, kept), picked(scan->output, kept));
    };
    GRAFT_CASE((node, output, rows), node = Values(output, rows), when(has_spare(node))) {
      const Positions kept = positions_in(output, needed);
      return Values(picked(output, kept), picked_from_each(rows, kept));
    };
    GRAFT_CASE((node, output, rows, child), node = Expand(output, rows, child),
               when(has_spare(node))) {
      const Positions kept = positions_in(output, needed);
      return keep(Expand(picked(output, kept), picked_from_each(rows, kept), child));
    };
    GRAFT_CASE((node, output, inputs), node = Union(output, inputs), when(has_spare(node))) {
      const Positions kept = positions_in(output, needed);
      Plans narrowed;
      for (const Plan& input : inputs) {
        narrowed.push_back(Project(picked(columns_of(input), kept), input));
      }
      return keep(Union(picked(output, kept), narrowed));
    };
    GRAFT_CASE((node, columns, child), node = Project(columns, child), when(has_spare(node))) {
      return keep(Project(only(columns, is_needed), child));
    };
    GRAFT_CASE((node, keys, aggregates, child), node = Aggregate(keys, aggregates, child),
               when(has_spare(node))) {
      const Exprs kept = only(aggregates, is_needed);
      return keys.empty() && kept.empty() ? one_row() : keep(Aggregate(keys, kept, child));
    };
    GRAFT_CASE((window, calls, child), window = Window(_, _, calls, child),
               when(has_spare(window))) {
      const Exprs kept = only(calls, is_needed);
      if (kept.empty()) return Project(only(columns_of(child), is_needed), child);
      return keep(window.with(Window.calls = kept));
    };
    GRAFT_CASE((columns, child), Extend(columns, child)) {
      for (const Expr& column : columns | std::views::reverse) {
        if (is_needed(column)) needed |= references(column);
      }
      return Extend(only(columns, is_needed), child);
    };
    GRAFT_CASE((left, mark), MarkJoin(left, _, _, _, mark), when(!is_needed(mark))) {
      return Project(only(columns_of(left), is_needed), left);
    };
    GRAFT_CASE((node), node = any<Plan>()) { return keep(node); };
  });
}

}  // namespace

// PruneColumns: nothing is read or computed that nobody uses.
//   SELECT a FROM (SELECT a, b + 1 AS c FROM t)   =>   SELECT a FROM (SELECT a FROM t), with no `b`
// A grouping key stays even so: it decides how many rows there are.
GRAFT_RULE(PruneColumns, .order = Order::root_only) {
  GRAFT_CASE((plan), plan = any<Plan>()) { return pruned(plan); };
}

}  // namespace graft::optimizer
