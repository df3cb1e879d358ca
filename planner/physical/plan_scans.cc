// Strategies for the leaves of a plan.

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/source.h"
#include "graft/planner/cost/costs.h"
#include "graft/planner/physical/conjunct_order.h"
#include "graft/planner/physical/rules.h"

namespace graft::planner {
namespace {

double scan_cost(const Ref<ScanKind>& scan, double rows) {
  return rows * scan_cost_per_column * static_cast<double>(scan->output.size() + 1);
}

Candidate scan_with_filters(const Expr& condition, const Ref<ScanKind>& scan,
                            Estimator& estimator) {
  Substitution in_schema;
  for (size_t i = 0; i < scan->output.size(); ++i) {
    in_schema.emplace(scan->output[i]->id, InputColumn(scan->ordinals[i], scan->output[i]->type));
  }
  Conjuncts tests(condition);
  Exprs accepted;
  Exprs pushed;
  std::erase_if(tests.movable, [&](const Expr& test) {
    const Expr filter = substitute(test, in_schema);
    const FilterSupport support = scan->relation->supports(filter);
    if (support == FilterSupport::unsupported) return false;
    accepted.push_back(test);
    pushed.push_back(filter);
    return support == FilterSupport::exact;
  });
  if (pushed.empty()) return {};

  // Even a source that only skips blocks is taken to save something.
  const double rows = estimator.of(scan).rows * (1 + estimator.selectivity(accepted, scan)) / 2;
  const Physical source = ScanExec(scan->relation, scan->ordinals, scan->output, pushed);
  Candidate filtered = filter_in_best_order(tests, scan, source, rows, estimator);
  filtered.cost += scan_cost(scan, rows) * 0.99;
  return filtered;
}

}  // namespace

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

}  // namespace graft::planner
