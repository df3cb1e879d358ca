#include <ranges>

#include "graft/algebra/plans/extend.h"
#include "graft/planner/logical/building.h"
#include "graft/planner/logical/inlining.h"
#include "graft/planner/logical/properties.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {
namespace {

// Whether a conjunct meets more rows in its new place than in its old one.
enum class Rows : uint8_t { same, more };

// Offers each conjunct that may run ahead of those that stay to `take`, which says whether it has
// moved it. Returns those that stay, or nothing if none moved.
std::optional<Exprs> offer_conjuncts(const Expr& condition, Rows rows,
                                     absl::FunctionRef<bool(const Expr&)> take) {
  Exprs staying;
  bool moved = false;
  bool blocked = false;
  for (const Expr& conjunct : conjuncts(condition)) {
    blocked |= !deterministic(conjunct);
    const bool guarded = can_fail(conjunct) && (rows == Rows::more || !staying.empty());
    if (!blocked && !guarded && take(conjunct)) {
      moved = true;
    } else {
      staying.push_back(conjunct);
    }
  }
  return moved ? std::optional(std::move(staying)) : std::nullopt;
}

// For each child of a node, the columns on which a filter may move onto it.
using Passes = std::vector<std::optional<ColumnSet>>;

// A node with some of a condition's conjuncts on its children, and the rest of them.
struct Pushed {
  Plan node;
  Exprs staying;
};

std::optional<Pushed> push_to_children(const Expr& condition, const Plan& node,
                                       const Passes& passes) {
  std::vector<Exprs> moving(passes.size());
  auto staying = offer_conjuncts(condition, Rows::more, [&](const Expr& conjunct) {
    const ColumnSet read = references(conjunct);
    const auto found = std::ranges::find_if(
        passes, [&](const auto& columns) { return columns && columns->includes(read); });
    if (found != passes.end()) moving[found - passes.begin()].push_back(conjunct);
    return found != passes.end();
  });
  if (!staying) return std::nullopt;
  auto next = moving.begin();
  return Pushed{node.map_children([&](const Plan& child) { return filtered(child, *next++); }),
                std::move(*staying)};
}

bool lets_filters_pass(const Plan& plan) { return plan.facts().passes[0].has_value(); }

// Whether many projections lie on each other, with only filters between. To take each conjunct down
// such a stack a level at a time would cost the square of its height, or the cube if it grows.
bool is_tall_stack(const Plan& plan) {
  constexpr int tall = 8;
  const Plan* node = &plan;
  for (int height = 0; height < tall; ++height) {
    if (const auto* filter = node->as(Filter)) node = &filter->child;
    if (!node->is(Project)) return false;
    node = &node->as(Project)->child;
  }
  return true;
}

// Carries the conjuncts that need no rewriting down a stack in one go, and with them those that it
// meets. It stops where any of them must.
Plan carried_down(Plan node) {
  struct Level {
    Exprs staying;
    Plan project;
  };
  std::vector<Level> passed;
  Exprs carried;  // the last to be tested first
  ColumnSet read;
  for (bool needs_guards = false;;) {
    const auto* filter = node.as(Filter);
    Level level{{}, filter ? filter->child : node};
    if (!level.project.is(Project) || !lets_filters_pass(level.project)) break;
    const ColumnSet& passing = *level.project.facts().passes[0];
    if (!passing.includes(read) || (filter && !deterministic(filter->condition))) break;
    Exprs moving;
    if (filter) {
      const auto staying = offer_conjuncts(filter->condition, Rows::same, [&](const Expr& part) {
        return reads_only(part, passing) && (moving.push_back(part), true);
      });
      level.staying = staying.value_or(Exprs{filter->condition});
    }
    if (carried.empty() && moving.empty()) return {};
    if (needs_guards && !level.staying.empty()) break;
    needs_guards |= !all_harmless(moving);
    read |= references(moving);
    carried.insert(carried.end(), moving.rbegin(), moving.rend());
    node = level.project.as(Project)->child;
    passed.push_back(std::move(level));
  }
  node = filtered(node, {carried.rbegin(), carried.rend()});
  for (const auto& [staying, project] : passed | std::views::reverse) {
    node = filtered(Ref<ProjectKind>(project).with(Project.child = node), staying);
  }
  return node;
}

// Pushes what reads the columns that a node passes or that `named` computes from its child.
Plan push_through_aliases(const Expr& condition, const Plan& node, const Exprs& named) {
  const ColumnSet read = references(condition);
  const ColumnSet& unchanged = *node.facts().passes[0];
  const Substitution aliases = aliases_for_filters(named, read);
  ColumnSet passing = unchanged & read;
  for (const auto& [id, value] : aliases) passing.insert(id);

  const uint32_t growth = is_tall_stack(node) ? 0 : largest_filter_growth;
  Exprs moving;
  const auto staying = offer_conjuncts(condition, Rows::same, [&](const Expr& conjunct) {
    if (!reads_only(conjunct, passing)) return false;
    Expr below = substitute(conjunct, aliases);
    if (below.size() > conjunct.size() + growth) return false;
    moving.push_back(std::move(below));
    return true;
  });
  if (!staying) return {};
  return filtered(node.map_children([&](const Plan& child) { return filtered(child, moving); }),
                  *staying);
}

bool is_true(const Expr& condition) {
  return condition.is(Literal) && condition.as(Literal)->value == Value(true);
}

// A group shows one of its equal keys, and a filter could tell 0.0 from -0.0.
bool is_exact_key(const Expr& key) {
  return !type_of(key).is_floating() && !type_of(key).is_nested();
}

Plan with_condition_pushed(const Ref<JoinKind>& join) {
  if (is_true(join->condition)) return join;
  Passes sides(2);
  if (filters_left(join->type)) sides[0] = output_ids(join->left);
  if (filters_right(join->type)) sides[1] = output_ids(join->right);
  const auto pushed = push_to_children(join->condition, join, sides);
  if (!pushed) return join;
  return Ref<JoinKind>(pushed->node).with(Join.condition = conjunction(pushed->staying));
}

}  // namespace

// MergeFilters: two stacked filters become one, the inner condition first.
//   FROM (FROM t WHERE a > 0) WHERE b < 5   =>   FROM t WHERE a > 0 AND b < 5
// The order stays: `a > 0` may be what keeps `10 / a` from failing.
GRAFT_RULE(MergeFilters) {
  GRAFT_CASE((outer, inner, child), Filter(outer, Filter(inner, child)),
             when(deterministic(inner))) {
    return Filter(And(inner, outer), child);
  };
}

// PushFilters: each conjunct moves as close to the data as the nodes on the way allow.
//   FROM (SELECT k, sum(v) s FROM t GROUP BY k) WHERE k = 1 AND s > 5
//     =>   FROM (SELECT k, sum(v) s FROM t WHERE k = 1 GROUP BY k) WHERE s > 5
// `10 / a > 1` passes no node that drops rows, and no conjunct that stays: either may be its guard.
GRAFT_RULE(PushFilters, .order = Order::top_down) {
  GRAFT_CASE((condition, join), Filter(condition, join = Join(JoinType::inner, _, _, _)),
             when(deterministic(join->condition))) {
    Exprs merged = conjuncts(join->condition);
    const auto staying = offer_conjuncts(condition, Rows::same, [&](const Expr& conjunct) {
      merged.push_back(conjunct);
      return true;
    });
    if (!staying) return {};
    const Ref<JoinKind> widened(join.with(Join.condition = conjunction(merged)));
    return filtered(with_condition_pushed(widened), *staying);
  };
  GRAFT_CASE((filter), filter = Filter(_, Project.where()), when(is_tall_stack(filter))) {
    return carried_down(filter);
  };
  GRAFT_CASE((condition, extend), Filter(condition, extend = Extend.where()),
             when(lets_filters_pass(extend))) {
    const auto is_direct = [&](const Expr& e) { return reads_only(e, output_ids(extend->child)); };
    return push_through_aliases(condition, extend, only(extend->columns, is_direct));
  };
  GRAFT_CASE((condition, project), Filter(condition, project = Project.where()),
             when(lets_filters_pass(project))) {
    return push_through_aliases(condition, project, project->columns);
  };
  GRAFT_CASE((condition, groups), Filter(condition, groups = Aggregate.where()),
             when(lets_filters_pass(groups))) {
    return push_through_aliases(condition, groups, only(groups->keys, is_exact_key));
  };
  GRAFT_CASE((condition, output, inputs), Filter(condition, Union(output, inputs)),
             when(deterministic(condition))) {
    Plans narrowed;
    for (const Plan& input : inputs) {
      const Expr below = substitute(condition, by_position(output, columns_of(input)));
      narrowed.push_back(filtered(input, {below}));
    }
    return Union(output, narrowed);
  };
  // Any other node, a plugin's included, says for itself what may pass.
  GRAFT_CASE((condition, node), Filter(condition, node),
             when(!node.is(Filter) && !node.facts().passes.empty())) {
    const auto pushed = push_to_children(condition, node, node.facts().passes);
    return pushed ? filtered(pushed->node, pushed->staying) : Plan();
  };
  // A join's own condition moves onto the sides whose unmatched rows it does not keep.
  GRAFT_CASE((join), join = Join.where()) { return with_condition_pushed(join); };
  GRAFT_CASE((join), join = MarkJoin.where()) {
    const Passes sides = {std::nullopt, output_ids(join->right)};
    const auto pushed = push_to_children(join->condition, join, sides);
    if (!pushed) return {};
    return Ref<MarkJoinKind>(pushed->node).with(MarkJoin.condition = conjunction(pushed->staying));
  };
}

}  // namespace graft::optimizer
