// No join filter gets into a shared query. Where each use would have had a strong one, it is
// cheaper to compute a little of the query for each.

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/strategy.h"
#include "graft/algebra/plans/common_tables.h"
#include "graft/planner/cost/columns.h"
#include "graft/planner/physical/rules.h"

namespace graft::planner {
namespace {

// Of the cost of computing it whole. Each use still reads all the keys, and tests them.
constexpr double least_share_of_a_use = 0.15;

// A column that a join above requires another to equal.
struct Partner {
  ColumnId column;
  Plan side;
};
using Partners = absl::flat_hash_map<ColumnId, std::vector<Partner>>;

void add_partners(const JoinNode& join, Partners& partners) {
  if (join.type != JoinType::inner && join.type != JoinType::semi) return;
  for (const Expr& conjunct : conjuncts(join.condition)) {
    const auto* equal = conjunct.as(EqualTo);
    if (!equal || !equal->left.is(Attribute) || !equal->right.is(Attribute)) continue;
    ColumnId a = equal->left.as(Attribute)->id;
    ColumnId b = equal->right.as(Attribute)->id;
    if (output_ids(join.right).contains(a)) std::swap(a, b);
    if (!output_ids(join.left).contains(a) || !output_ids(join.right).contains(b)) continue;
    partners[a].push_back({b, join.right});
    partners[b].push_back({a, join.left});
  }
}

void follow_renames(const Exprs& columns, Partners& partners) {
  for (const Expr& column : columns) {
    const auto* alias = column.as(Alias);
    const auto found = alias ? partners.find(alias->id) : partners.end();
    if (found == partners.end() || !alias->child.is(Attribute)) continue;
    const std::vector<Partner> inherited = found->second;
    std::ranges::copy(inherited, std::back_inserter(partners[alias->child.as(Attribute)->id]));
  }
}

// The joins have no order yet, so their own estimates would be wasted.
Plan input_with(const Partner& partner) {
  Plan plan = partner.side;
  while (const auto* join = plan.as(Join)) {
    plan = output_ids(join->left).contains(partner.column) ? join->left : join->right;
  }
  return plan;
}

// How much of the query's work is left for this use under the strongest join filter.
double share_needed(const SharedNode& use, const Partners& partners, Estimator& estimator) {
  double share = 1;
  for (const Expr& column : use.columns) {
    const auto found = partners.find(column.as(Attribute)->id);
    if (found == partners.end()) continue;
    for (const Partner& partner : found->second) {
      const Plan input = input_with(partner);
      if (contains(input, Shared) || contains(input, Join)) continue;
      const ColumnEstimate keys = estimate_values(column, estimator.of(use.child));
      const auto& others = estimator.of(input).columns;
      const auto wanted = others.find(partner.column);
      if (keys.avoidable_cost == 0 || wanted == others.end() || keys.guessed) continue;
      share = std::min(share, wanted->second.distinct / keys.distinct);
    }
  }
  return std::min(1.0, least_share_of_a_use + share);
}

// For each shared query, the work of its uses if each computed it, as a share of doing it once.
absl::flat_hash_map<uint32_t, double> work_apart(const Plan& plan, Estimator& estimator) {
  Partners partners;
  absl::flat_hash_map<uint32_t, double> work;
  const auto visit = [&](const Tree& node) {
    if (!Plan::holds(node)) return Next::skip_children;
    if (const auto* join = node.as(Join)) add_partners(*join, partners);
    if (const auto* project = node.as(Project)) follow_renames(project->columns, partners);
    if (const auto* use = node.as(Shared); use && work[use->id] < 1) {
      work[use->id] += deterministic(use->child) ? share_needed(*use, partners, estimator) : 1;
    }
    return Next::descend;
  };
  walk(plan, visit, kind_of(Shared).bit);
  return work;
}

}  // namespace

// InlineForJoinFilters: a shared query is computed at each use, if joins want little of it there.
//   WITH w AS (SELECT k, sum(v) FROM t GROUP BY k) FROM w JOIN few USING (k) UNION ALL ...
//     =>   each use sums only the keys that its join has
// One that calls rand() stays shared: its uses must agree.
GRAFT_RULE(InlineForJoinFilters, .order = Order::root_only) {
  GRAFT_CASE((plan), plan = any<Plan>(),
             when(plan.may_contain(Shared) && !contains(plan, Recursion))) {
    const auto work = work_apart(plan, context.get<Estimator>());
    return plan.transform(GRAFT_CASES {
      GRAFT_CASE((id, columns, child), Shared(id, columns, child), when(work.at(id) < 1)) {
        return Project(columns, child);
      };
    });
  };
}

}  // namespace graft::planner
