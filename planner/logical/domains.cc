#include "graft/planner/logical/domains.h"

#include "graft/algebra/plans/window.h"
#include "graft/planner/logical/building.h"
#include "graft/planner/logical/properties.h"

namespace graft::optimizer {
namespace {

using enum JoinType;

// Each subquery's domain is a copy of a plan that holds the domains of those before it.
constexpr uint32_t largest_domain = 2000;

bool keeps_first_child_rows(const Plan& plan) {
  const auto* join = plan.as(Join);
  if (join) return join->type == left || join->type == single;
  return plan.is(Project) || plan.is(Sort) || plan.is(Window) || plan.is(MarkJoin);
}

// The child that has all the values of `columns` that `plan` has, if there is one.
Plan child_with(const ColumnSet& columns, const Plan& plan) {
  const Plans children = plan.children();
  for (size_t i = 0; i < children.size(); ++i) {
    const bool unpadded = plan.facts().passes[i] || plan.is(Limit) || plan.is(Filter) ||
                          (i == 0 && keeps_first_child_rows(plan));
    if (unpadded && output_ids(children[i]).includes(columns)) return children[i];
  }
  return {};
}

// What `node` and the `conditions` above it require of the rows of its `child`.
Exprs conditions_below(const Plan& node, const Plan& child, Exprs conditions) {
  if (const auto* filter = node.as(Filter)) {
    conditions = concatenated(conjuncts(filter->condition), conditions);
  } else if (const auto* project = node.as(Project)) {
    conditions = conjuncts(substitute(conjunction(conditions), aliases_in(project->columns)));
  }
  return only(without_repeats(conditions), [&](const Expr& condition) {
    return condition.size() <= largest_domain && harmless(condition) &&
           reads_only(condition, output_ids(child));
  });
}

}  // namespace

Error unsupported_subquery(std::string_view subclass, const std::string& message,
                           const Plan& where) {
  return {fmt::format("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.{}", subclass), message,
          where.origin()};
}

Plan domain_source(Plan plan, const ColumnSet& columns) {
  // The filters that are passed on the way still apply: they may be what guards the subquery.
  Exprs conditions;
  while (const Plan child = child_with(columns, plan)) {
    // A second run of a Limit or a Window may break ties in another way.
    const bool copyable = deterministic(plan) && plan.size() <= largest_domain &&
                          !contains(plan, Limit) && !contains(plan, Window);
    if (copyable && !keeps_first_child_rows(plan)) break;
    conditions = conditions_below(plan, child, std::move(conditions));
    plan = child;
  }
  if (deterministic(plan)) return filtered(plan, conditions);
  throw unsupported_subquery(
      "NON_DETERMINISTIC_OUTER_QUERY",
      "This subquery needs its outer columns computed twice, and they are not "
      "deterministic.",
      plan);
}

}  // namespace graft::optimizer
