// Which WITH queries are computed once, and how much of them.

#include <absl/container/flat_hash_set.h>

#include <map>

#include "graft/algebra/plans/common_tables.h"
#include "graft/planner/logical/building.h"
#include "graft/planner/logical/properties.h"
#include "graft/planner/logical/relation_rules.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {
namespace {

// Whether all the rows come out of aggregates, and so cost more to compute than to keep.
bool summarizes(const Plan& plan) {
  return walk(plan, [](const Tree& node) {
    if (!Plan::holds(node) || node.is(Aggregate)) return Next::skip_children;
    return node.is(Shared) || Plan(node).children().empty() ? Next::stop : Next::descend;
  });
}

// Whether it could fail on a row that a use's filter would have kept from it. The overflow of a
// total does not count, or hardly any query would be shared.
bool may_need_guards(const Plan& plan) {
  return !walk(plan, [](const Tree& node) {
    if (!Expr::holds(node) || node.is(Alias) || node.is(AggregateCall)) return Next::descend;
    return can_fail(Expr(node)) ? Next::stop : Next::skip_children;
  });
}

// What the uses of one shared query ask of it.
struct Demand {
  size_t uses = 0;
  std::vector<bool> read;
  // For each column, what each use that filters it requires of it, as of InputColumn 0.
  std::vector<Exprs> tests;

  void add(const SharedNode& use, const Exprs& conditions, const ColumnSet& needed) {
    ++uses;
    read.resize(use.columns.size());
    tests.resize(use.columns.size());
    for (size_t i = 0; i < use.columns.size(); ++i) {
      const Attributes column{AttributeRef(use.columns[i])};
      if (needed.contains(column[0]->id)) read[i] = true;
      const Exprs own = only(conditions, [&](const Expr& condition) {
        return harmless(condition) && references(condition) == ColumnSet(column);
      });
      if (!own.empty()) tests[i].push_back(bind_columns(conjunction(own), column));
    }
  }

  Plan meet(const SharedNode& use) const {
    Exprs columns;
    Exprs conditions;
    for (size_t i = 0; i < use.columns.size(); ++i) {
      if (read[i]) columns.push_back(use.columns[i]);
      if (tests[i].size() < uses) continue;
      conditions.push_back(disjunction(without_repeats(tests[i])).transform(GRAFT_CASES {
        GRAFT_CASE((), InputColumn(_, _)) { return use.columns[i]; };
      }));
    }
    return Shared(use.id, columns, filtered(use.child, conditions));
  }
};

std::map<uint32_t, Demand> demands_in(const Plan& plan) {
  ColumnSet needed = output_ids(plan);
  absl::flat_hash_map<const Node*, Exprs> conditions;
  std::map<uint32_t, Demand> demands;
  // Parents come first, and only they can read a node's columns.
  walk(plan, [&](const Tree& node) {
    if (!Plan::holds(node)) return Next::skip_children;
    if (const auto* filter = node.as(Filter); filter && filter->child.is(Shared)) {
      conditions[filter->child.node()] = conjuncts(filter->condition);
    }
    if (const auto* use = node.as(Shared))
      demands[use->id].add(*use, conditions[node.node()], needed);
    needed |= Plan(node).facts().needs;
    return Next::descend;
  });
  return demands;
}

bool is_union(Plan plan) {
  while (plan.is(Project)) plan = plan.as(Project)->child;
  return plan.is(Union);
}

// The shared unions whose uses all require one column to equal a constant, and not all the same.
ColumnSet sliced_queries(const Plan& plan) {
  struct Slices {
    size_t uses = 0;
    std::map<size_t, Exprs> values;  // by column
  };
  std::map<uint32_t, Slices> queries;
  const auto visit = [&](const Tree& node) {
    if (const auto* use = node.as(Shared)) ++queries[use->id].uses;
    const auto* filter = node.as(Filter);
    const auto* use = filter ? filter->child.as(Shared) : nullptr;
    if (!use || !deterministic(use->child) || !is_union(use->child)) return Next::descend;
    std::map<size_t, Expr> values;
    for (const Expr& conjunct : conjuncts(filter->condition)) {
      const auto* equal = conjunct.as(EqualTo);
      if (!equal || !equal->right.is(Literal)) continue;
      const auto column = std::ranges::find(use->columns, equal->left);
      if (column != use->columns.end()) values[column - use->columns.begin()] = equal->right;
    }
    for (const auto& [column, value] : values) queries[use->id].values[column].push_back(value);
    return Next::descend;
  };
  walk(plan, visit, kind_of(Shared).bit);

  ColumnSet sliced;
  for (const auto& [id, slices] : queries) {
    for (const auto& [column, values] : slices.values) {
      if (values.size() == slices.uses && without_repeats(values).size() > 1) sliced.insert(id);
    }
  }
  return sliced;
}

// The largest parts of a recursion's step that summarize the same rows at every level.
Plan with_invariants_shared(const Plan& step) {
  absl::flat_hash_set<const Node*> invariants;
  walk(step, [&](const Tree& node) {
    if (!Plan::holds(node) || node.is(Shared)) return Next::skip_children;
    const Plan part(node);
    if (!deterministic(part) || !summarizes(part) || !is_self_contained(part)) return Next::descend;
    invariants.insert(node.node());
    return Next::skip_children;
  });
  return step.transform_down(GRAFT_CASES {
    GRAFT_CASE((part), part = any<Plan>(), when(invariants.erase(part.node()) != 0)) {
      return Shared(context.fresh_id(), columns_of(part), part);
    };
  });
}

}  // namespace

// InlineSharedQueries: a WITH query is put in at each use, where filters and limits can reach it.
//   WITH w AS (FROM t JOIN u USING (k)) FROM w a, w b WHERE a.k = 1   =>   two joins, one filtered
// Not one that calls rand(), whose uses must agree, nor one that aggregates, which is costly,
// unless it can fail: then ShareSubplans decides, once the filters are in.
GRAFT_RULE(InlineSharedQueries, .scope = Scope::enter_nested, .mandatory = true) {
  GRAFT_CASE((columns, child), Shared(_, columns, child),
             when(deterministic(child) && (!summarizes(child) || may_need_guards(child)))) {
    return projected(child, columns);
  };
}

// SplitSharedQueries: uses that each want another slice of a shared union compute their own.
//   WITH w AS (SELECT 1 AS y, ... UNION ALL SELECT 2, ...) FROM w a, w b WHERE a.y = 1 AND b.y = 2
//     =>   one input of the union at each use, where join filters reach it
// Not one that calls rand(). What the copies still have in common, ShareSubplans finds again.
GRAFT_RULE(SplitSharedQueries, .order = Order::root_only) {
  GRAFT_CASE((plan), plan = any<Plan>(), when(plan.may_contain(Shared))) {
    const ColumnSet sliced = sliced_queries(plan);
    if (sliced.empty()) return {};
    return plan.transform(GRAFT_CASES {
      GRAFT_CASE((id, columns, child), Shared(id, columns, child), when(sliced.contains(id))) {
        return projected(child, columns);
      };
    });
  };
}

// NarrowSharedQueries: a shared query computes only the columns and rows that some use wants.
//   WITH w AS (...) FROM w a, w b WHERE a.y < 1 AND b.y > 2
//     =>   WITH w AS (... WHERE y < 1 OR y > 2) FROM w a, w b WHERE a.y < 1 AND b.y > 2
// No filter goes in if one use has none. A query with one use left is put in there.
GRAFT_RULE(NarrowSharedQueries, .order = Order::root_only) {
  GRAFT_CASE((plan), plan = any<Plan>(), when(plan.may_contain(Shared))) {
    const auto demands = demands_in(plan);
    const bool repeats = contains(plan, Recursion);
    return PruneColumns()(plan.transform(GRAFT_CASES {
      GRAFT_CASE((use), use = Shared.where()) {
        const Demand& demand = demands.at(use->id);
        return demand.uses == 1 && !repeats ? projected(use->child, use->columns)
                                            : demand.meet(*use);
      };
    }));
  };
}

// ShareInvariants: a recursion's step computes once the aggregates that do not read its last level.
GRAFT_RULE(ShareInvariants) {
  GRAFT_CASE((recursion), recursion = Recursion.where()) {
    return recursion.with(Recursion.step = with_invariants_shared(recursion->step));
  };
}

}  // namespace graft::optimizer
