// Strategies for the nodes that have one input, and for unions.

#include "graft/algebra/algebra.h"
#include "graft/algebra/plans/window.h"
#include "graft/planner/cost/costs.h"
#include "graft/planner/physical/conjunct_order.h"
#include "graft/planner/physical/rules.h"

namespace graft::planner {
namespace {

double rows_of(const Plan& plan, Context& context) { return estimate(plan, context).rows; }

bool is_bounded(const Ref<LimitKind>& limit) {
  return limit->count && *limit->count + limit->offset >= limit->offset;
}

Candidate top_rows(const Ref<LimitKind>& limit, const Ref<SortKind>& sort, Context& context) {
  const uint64_t kept = limit->count.value_or(0) + limit->offset;
  const double rows = rows_of(sort, context);
  Physical top = SortExec(sort->order, kept, PlanLater(sort->child));
  if (limit->offset != 0) top = LimitExec(limit->count, limit->offset, top);
  return {top, rows * sorting_cost(std::min(rows, static_cast<double>(kept)))};
}

}  // namespace

// PlanBasicOperators: offers the operator for a filter, a projection, a sort, a window and the
// like.
GRAFT_RULE_TO(PlanBasicOperators, Candidate, .mandatory = true) {
  GRAFT_CASE((condition, child), Filter(condition, child)) {
    return filter_in_best_order(Conjuncts(condition), child, PlanLater(child),
                                rows_of(child, context), context.get<Estimator>());
  };
  GRAFT_CASE((columns, child), Project(columns, child)) {
    return {ProjectExec(columns, PlanLater(child)),
            rows_of(child, context) * expression_cost(columns)};
  };
  GRAFT_CASE((order, child), Sort(order, child)) {
    const double rows = rows_of(child, context);
    return {SortExec(order, std::nullopt, PlanLater(child)), rows * sorting_cost(rows)};
  };
  GRAFT_CASE((partition, order, calls, child), Window(partition, order, calls, child)) {
    const double rows = rows_of(child, context);
    return {WindowExec(partition, order, calls, PlanLater(child)),
            rows * (sorting_cost(rows) + expression_cost(calls))};
  };
  GRAFT_CASE((count, offset, child), Limit(count, offset, child)) {
    return {LimitExec(count, offset, PlanLater(child))};
  };
  GRAFT_CASE((output, inputs), Union(output, inputs)) {
    Physicals planned;
    for (const Plan& input : inputs) planned.push_back(PlanLater(input));
    return {UnionExec(output, planned)};
  };
  GRAFT_CASE((output, projections, child), Expand(output, projections, child)) {
    return {ExpandExec(output, projections, PlanLater(child)),
            rows_of(child, context) * expression_cost(projections)};
  };
}

// PlanTopRows: ORDER BY with LIMIT keeps only the first rows while it sorts.
GRAFT_RULE_TO(PlanTopRows, Candidate) {
  GRAFT_CASE((limit, sort), limit = Limit(_, _, sort = Sort.where()), when(is_bounded(limit))) {
    return top_rows(limit, sort, context);
  };
  GRAFT_CASE((limit, columns, sort), limit = Limit(_, _, Project(columns, sort = Sort.where())),
             when(is_bounded(limit))) {
    const Candidate top = top_rows(limit, sort, context);
    return {ProjectExec(columns, top.plan), top.cost};
  };
}

}  // namespace graft::planner
