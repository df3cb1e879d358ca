// Rules for ORDER BY with LIMIT.

#include "graft/planner/logical/top_rows.h"

#include "graft/planner/logical/building.h"
#include "graft/planner/logical/properties.h"

namespace graft::optimizer {
namespace {

// To keep more rows than this twice costs more than it saves.
constexpr uint64_t max_top_rows = 100'000;

bool keeps_few(const Ref<LimitKind>& limit) {
  return limit->count && *limit->count <= max_top_rows && limit->offset <= max_top_rows;
}

bool is_computed(const Expr& column) {
  const Expr value = without_alias(column);
  return !value.is(Attribute) && !value.is(Literal);
}

// `input` with no more rows than a limit over this order can use.
Plan first_rows(const Plan& input, const Exprs& order, const LimitNode& limit) {
  const uint64_t rows = limit.count.value_or(0) + limit.offset;
  return has_at_most(rows, input) ? input : Limit(rows, 0, Sort(order, input));
}

// The input of a join whose rows all come out, if the order reads only that. Else absent.
Plan preserved_side(const Plan& join, const Exprs& order) {
  const auto* plain = join.as(Join);
  using enum JoinType;
  if (plain && plain->type != left && plain->type != single && plain->type != right) return {};
  const Plan side = join.children()[plain && plain->type == right ? 1 : 0];
  const bool fits =
      output_ids(side).includes(references(order)) && deterministic(Tuple(join.children<Expr>()));
  return fits ? side : Plan();
}

Plan with_first_rows(const Plan& join, const Exprs& order, const LimitNode& limit) {
  const Plan side = preserved_side(join, order);
  if (!side) return join;
  return join.map_children([&](const Plan& input) {
    return input.node() == side.node() ? first_rows(input, order, limit) : input;
  });
}

}  // namespace

// PushTopRows: the first rows of an order are also taken from the inputs whose rows all come out.
//   FROM t LEFT JOIN u USING (k) ORDER BY t.a LIMIT 5
//     =>   FROM (FROM t ORDER BY a LIMIT 5) t LEFT JOIN u USING (k) ORDER BY t.a LIMIT 5
// Not from a side of an inner join: its first rows may have no match.
GRAFT_RULE(PushTopRows, .order = Order::top_down) {
  GRAFT_CASE((limit, order, all), limit = Limit(_, _, Sort(order, all = Union.where())),
             when(keeps_few(limit) && all_deterministic(order))) {
    const auto cut = [&](const Plan& input) {
      return first_rows(input, substituted(order, by_position(all->output, columns_of(input))),
                        *limit);
    };
    return limit.with(Limit.child = Sort(order, all.map_children(cut)));
  };
  GRAFT_CASE((limit, order, child), limit = Limit(_, _, Sort(order, child)),
             when(keeps_few(limit) && all_deterministic(order))) {
    const auto is_join = [](const Plan& plan) { return plan.is(Join) || plan.is(MarkJoin); };
    if (is_join(child))
      return limit.with(Limit.child = Sort(order, with_first_rows(child, order, *limit)));
    const auto* project = child.as(Project);
    if (!project || !is_join(project->child) || !all_deterministic(project->columns)) return {};
    const Exprs below = substituted(order, aliases_in(project->columns));
    const Plan join = with_first_rows(project->child, below, *limit);
    return limit.with(Limit.child = Sort(order, Project(project->columns, join)));
  };
}

// DeferProjections: what the order does not read is computed for just the first rows.
//   SELECT md5(s), a FROM t ORDER BY a LIMIT 5
//     =>   SELECT md5(s), a FROM (SELECT s, a FROM t ORDER BY a LIMIT 5)
// Not `rand()`, which would give the rows other values.
GRAFT_RULE(DeferProjections, .order = Order::top_down) {
  GRAFT_CASE((limit, order, columns, child),
             limit = Limit(_, _, Sort(order, Project(columns, child))),
             when(keeps_few(limit) && all_deterministic(columns))) {
    const ColumnSet sorted_by = references(order);
    const auto can_wait = [&](const Expr& column) {
      return is_computed(column) && !sorted_by.contains(id_of(column));
    };
    const Exprs late = only(columns, can_wait);
    if (late.empty()) return {};
    Exprs early = only(columns, std::not_fn(can_wait));
    ColumnSet read = references(late);
    const ColumnSet given(to_attributes(early));
    for (const AttributeRef& column : output_of(child)) {
      if (read.contains(column->id) && !given.contains(column->id)) early.push_back(column);
    }
    Exprs results;
    for (const Expr& column : columns)
      results.push_back(can_wait(column) ? column : Expr(to_attribute(column)));
    return Project(results, limit.with(Limit.child = Sort(order, Project(early, child))));
  };
}

}  // namespace graft::optimizer
