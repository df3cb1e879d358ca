// Strategies for the leaves of a plan, and for the work that their sources can do.

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/pushed_filters.h"
#include "graft/algebra/interfaces/source.h"
#include "graft/algebra/plans/take_over.h"
#include "graft/planner/cost/costs.h"
#include "graft/planner/physical/conjunct_order.h"
#include "graft/planner/physical/rules.h"

namespace graft::planner {
namespace {

double scan_cost(const Ref<ScanKind>& scan, double rows) {
  const double each =
      scan->relation->takes_over() ? transfer_cost_per_column : scan_cost_per_column;
  return rows * each * static_cast<double>(scan->output.size() + 1);
}

Candidate scan_with_filters(const Expr& condition, const Ref<ScanKind>& scan,
                            Estimator& estimator) {
  const PushedForm pushed_form(*scan);
  Conjuncts tests(condition);
  Exprs accepted;
  Exprs pushed;
  std::erase_if(tests.movable, [&](const Expr& test) {
    const Expr filter = pushed_form(test);
    const FilterSupport support = scan->relation->supports(filter);
    if (support == FilterSupport::unsupported) return false;
    accepted.push_back(test);
    pushed.push_back(filter);
    return support == FilterSupport::exact;
  });
  // A test that can fail still prunes folders, through a copy that lets failing rows pass.
  for (const Expr& test : tests.pinned) {
    if (!deterministic(test)) break;
    const Expr copy = PassOnError(pushed_form(test));
    if (scan->relation->supports(copy) == FilterSupport::exact) pushed.push_back(copy);
  }
  if (pushed.empty()) return {};

  // Even a source that only skips blocks is taken to save something.
  const double rows = estimator.of(scan).rows * (1 + estimator.selectivity(accepted, scan)) / 2;
  const Physical source = ScanExec(scan->relation, scan->ordinals, scan->output, pushed);
  Candidate filtered = filter_in_best_order(tests, scan, source, rows, estimator);
  filtered.cost += scan_cost(scan, rows) * 0.99;
  return filtered;
}

// The first node from the top that does more than compute columns and drop rows.
Plan main_step(Plan plan) {
  while (plan.is(Project) || plan.is(Filter)) plan = plan.children()[0];
  return plan;
}

// The source's own work is taken to be free, so what counts is how much it sends.
Candidate in_source(const Plan& plan, Context& context) {
  const ScanNode* scan = first_scan(plan);
  if (!scan || !scan->relation->takes_over() || main_step(plan).is(Scan)) return {};
  const auto taken = offer_to_source(plan, context);
  if (!taken) return {};

  Plan step = main_step(plan);
  while (step.is(Limit) || step.is(Sort)) step = main_step(step.children()[0]);
  // Groups that nobody has counted are guessed to be many, which must not keep them here.
  const size_t width = step.is(Aggregate) ? 1 : output_of(plan).size() + 1;
  const double cells = estimate(plan, context).rows * static_cast<double>(width);
  return {TakeOverExec(plan, taken->description()), cells * transfer_cost_per_column * 0.9};
}

}  // namespace

// PlanScans: reads a table with no filter pushed into it, or the rows of VALUES.
GRAFT_RULE_TO(PlanScans, Candidate, .mandatory = true) {
  GRAFT_CASE((scan), scan = Scan.where()) {
    return {ScanExec(scan->relation, scan->ordinals, scan->output, Exprs()),
            scan_cost(scan, estimate(scan, context).rows)};
  };
  GRAFT_CASE((output, rows), Values(output, rows)) { return {ValuesExec(output, rows)}; };
}

// PushFiltersIntoSources: a source gets the conjuncts that it accepts, and the filter keeps those
// that it does not answer exactly. One that can fail stays, as its guards may not have gone along.
GRAFT_RULE_TO(PushFiltersIntoSources, Candidate) {
  GRAFT_CASE((condition, scan), Filter(condition, scan = Scan.where())) {
    return scan_with_filters(condition, scan, context.get<Estimator>());
  };
}

// PushQueriesIntoSources: a source runs the limits, sorts, aggregates and joins that it agrees to,
// unless it would then send more, as for a join that multiplies rows. Columns and filters alone
// are left to its scan, which can be asked for less later on.
GRAFT_RULE_TO(PushQueriesIntoSources, Candidate) {
  GRAFT_CASE((plan), plan = any<Plan>()) { return in_source(plan, context); };
}

}  // namespace graft::planner
