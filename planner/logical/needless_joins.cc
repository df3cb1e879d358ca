// Work whose only effect would be on columns that nobody reads, or on how often a row comes where
// nobody counts.

#include <absl/container/flat_hash_set.h>

#include <array>

#include "graft/algebra/plans/dependencies.h"
#include "graft/planner/logical/building.h"
#include "graft/planner/logical/key_rules.h"
#include "graft/planner/logical/properties.h"

namespace graft::optimizer {
namespace {

using enum JoinType;

// What it would do to the query if a node gave its rows more often.
enum class Repeats : uint8_t {
  matter,
  cost,  // the same answer, but a join above has more to do
  vanish,
};

bool ignores_repeats(const AggregateNode& groups) {
  constexpr std::array<std::string_view, 4> names = {"min", "max", "bool_and", "bool_or"};
  const auto ignores = [&](const Ref<AggregateCallKind>& call) {
    return call->distinct || std::ranges::count(names, call->function.name) > 0;
  };
  return all_deterministic(groups.keys) && std::ranges::all_of(groups.aggregates, [&](auto& named) {
           return deterministic(named) &&
                  std::ranges::all_of(collect(named, AggregateCall), ignores);
         });
}

class RepeatMap {
 public:
  explicit RepeatMap(const Plan& plan) {
    walk(plan, [&](const Tree& node) {
      if (!Plan::holds(node)) return Next::skip_children;
      mark_children(Plan(node));
      return Next::descend;
    });
  }

  Repeats of(const Plan& node) const {
    const auto found = marks_.find(node.node());
    return found == marks_.end() ? Repeats::matter : found->second;
  }
  bool is_below_inner_join(const Plan& node) const { return joined_.contains(node.node()); }

 private:
  // A node without columns may stand in two places.
  void mark(const Plan& node, Repeats repeats) {
    if (repeats != Repeats::matter && !output_ids(node).empty()) marks_[node.node()] = repeats;
  }

  void mark_children(const Plan& node) {
    const Repeats own = of(node);
    if (const auto* groups = node.as(Aggregate)) {
      if (ignores_repeats(*groups)) mark(groups->child, Repeats::vanish);
    } else if (const auto* join = node.as(Join); join && deterministic(join->condition)) {
      const Repeats joined = std::min(own, Repeats::cost);
      mark(join->left, joined);
      if (join->type == semi || join->type == anti) {
        mark(join->right, Repeats::vanish);
      } else if (join->type != single) {
        mark(join->right, joined);
      }
      if (join->type == inner) joined_.insert({join->left.node(), join->right.node()});
    } else if (const auto* test = node.as(MarkJoin); test && node.facts().passes[0]) {
      mark(test->left, std::min(own, Repeats::cost));
      mark(test->right, Repeats::vanish);
    } else if (node.is(Union) ||
               ((node.is(Project) || node.is(Filter)) && node.facts().passes[0])) {
      if (is_below_inner_join(node) && !node.is(Union)) joined_.insert(node.children()[0].node());
      if (own == Repeats::matter) return;
      for (const Plan& child : node.children()) mark(child, own);
    }
  }

  absl::flat_hash_map<const Node*, Repeats> marks_;
  absl::flat_hash_set<const Node*> joined_;
};

// A semi join has its sides fixed, so it must not take a choice of order from the planner.
bool pays_as_semi_join(const Plan& kept, const Plan& other, const Expr& condition) {
  const auto is_key = [&](const Expr& part) {
    return as_key(part, output_ids(kept), output_ids(other)).has_value();
  };
  const ColumnSet tested = references(condition) & output_ids(other);
  const auto is_tested = [&](const Plan& input) { return output_ids(input).includes(tested); };
  return join_inputs(kept).size() == 1 && std::ranges::any_of(conjuncts(condition), is_key) &&
         std::ranges::any_of(join_inputs(other), is_tested) &&
         !has_one_match(kept, other, condition);
}

// Goes down the plan as PruneColumns does, so a join that goes frees those below it.
Plan without_unread_joins(const Plan& plan) {
  const RepeatMap repeats(plan);
  ColumnSet needed = output_ids(plan);
  bool changed = false;
  const auto is_needed = [&](const Expr& named) { return needed.contains(id_of(named)); };
  const auto keep = [&](const Plan& node) {
    needed |= node.facts().needs;
    return node;
  };
  const auto without = [&](const Ref<JoinKind>& join, const Plan& kept, const Plan& other) -> Plan {
    if (needed.intersects(output_ids(other))) return {};
    const bool counts = repeats.of(join) == Repeats::matter;
    Plan result;
    if (join->type != inner) {
      if (counts && !has_one_match(kept, other, join->condition)) return {};
      result = Project(only(columns_of(kept), is_needed), kept);
    } else {
      if (counts || repeats.is_below_inner_join(join) || !deterministic(join->condition) ||
          !pays_as_semi_join(kept, other, join->condition)) {
        return {};
      }
      result = Join(semi, kept, other, join->condition);
    }
    changed = true;
    return keep(result);
  };

  const Plan result = plan.transform_down(GRAFT_CASES {
    GRAFT_CASE((join, l, r), join = Join(left, l, r, _) | Join(inner, l, r, _)) {
      return without(join, l, r);
    };
    GRAFT_CASE((join, l, r), join = Join(right, l, r, _) | Join(inner, l, r, _)) {
      return without(join, r, l);
    };
    GRAFT_CASE((l, r), Join(single, l, r, _), when(!needed.intersects(output_ids(r)))) {
      changed = true;
      return Project(only(columns_of(l), is_needed), l);
    };
    GRAFT_CASE((node, columns, child), node = Project(columns, child),
               when(!needed.includes(output_ids(node)))) {
      return keep(Project(only(columns, is_needed), child));
    };
    GRAFT_CASE((node), node = any<Plan>()) {
      keep(node);
      return {};
    };
  });
  return changed ? result : plan;
}

bool is_exact_distinct(const AggregateNode& groups) {
  return groups.aggregates.empty() && !groups.keys.empty() && all_deterministic(groups.keys) &&
         std::ranges::all_of(groups.keys, agreeing_means_identical, type_of);
}

}  // namespace

// EliminateUnreadJoins: an outer join whose columns nobody reads goes, if it cannot repeat a row or
// nobody counts the repeats. An inner one then becomes a semi join.
//   SELECT t.a FROM t LEFT JOIN u ON t.k = u.unique_id   =>   SELECT a FROM t
//   SELECT DISTINCT t.a FROM t JOIN u ON t.k = u.k   =>   ... FROM t SEMI JOIN u ON t.k = u.k
// An inner join to a key stays: it drops the rows that have no match.
GRAFT_RULE(EliminateUnreadJoins, .order = Order::root_only) {
  GRAFT_CASE((plan), plan = any<Plan>(), when(plan.may_contain(Join))) {
    return without_unread_joins(plan);
  };
}

// EliminateUnseenDistincts: a DISTINCT goes where what reads it ignores repeated rows anyway.
//   WHERE a IN (SELECT DISTINCT b FROM u)   =>   WHERE a IN (SELECT b FROM u)
// Not below a join, whose work it would multiply.
GRAFT_RULE(EliminateUnseenDistincts, .order = Order::root_only) {
  GRAFT_CASE((plan), plan = any<Plan>(), when(plan.may_contain(Aggregate))) {
    const auto all = collect(plan, Aggregate);
    if (std::ranges::none_of(all, [](auto& groups) { return is_exact_distinct(*groups); }))
      return {};
    const RepeatMap repeats(plan);
    return plan.transform_down(GRAFT_CASES {
      GRAFT_CASE((groups), groups = Aggregate.where(),
                 when(repeats.of(groups) == Repeats::vanish && is_exact_distinct(*groups))) {
        return Project(groups->keys, groups->child);
      };
    });
  };
}

}  // namespace graft::optimizer
