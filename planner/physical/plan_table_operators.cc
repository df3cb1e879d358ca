// Strategies for the nodes that can be run in one way only.

#include "graft/planner/physical/plan_table_operators.h"
#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/strategy.h"
#include "graft/algebra/plans/common_tables.h"
#include "graft/algebra/plans/extend.h"
#include "graft/algebra/plans/generate.h"
#include "graft/algebra/plans/hints.h"
#include "graft/algebra/plans/kept_tables.h"
#include "graft/algebra/plans/procedure.h"
#include "graft/algebra/plans/repartition.h"
#include "graft/algebra/plans/sample.h"
#include "graft/planner/cost/costs.h"

namespace graft::planner {

// PlanTableOperators: offers the operator for a generator, a sample, or a shared or recursive
// query.
GRAFT_RULE_TO(PlanTableOperators, Candidate, .mandatory = true) {
  GRAFT_CASE((node, generator, outer, output, child),
             node = Generate(generator, outer, output, child)) {
    return {GenerateExec(generator, outer, to_exprs(output_of(child)), output, PlanLater(child)),
            estimate(node, context).rows * pair_cost(width_of(output))};
  };
  GRAFT_CASE((fraction, seed, child), TableSample(fraction, seed, child)) {
    return {TableSampleExec(fraction, seed, PlanLater(child))};
  };
  GRAFT_CASE((columns, child), Extend(columns, child)) {
    return {ExtendExec(columns, PlanLater(child))};
  };
  GRAFT_CASE((count, keys, child), Repartition(count, keys, child)) {
    return {RepartitionExec(count, keys, PlanLater(child))};
  };
  GRAFT_CASE((hint, leading, child), Hinted(hint, leading, child)) {
    return {HintExec(hint, leading, PlanLater(child))};
  };
  GRAFT_CASE((procedure, output, child), MapPartitions(procedure, output, child)) {
    return {MapPartitionsExec(procedure, output, PlanLater(child))};
  };
  GRAFT_CASE((id, columns, child), Shared(id, columns, child)) {
    return {SharedExec(id, columns, PlanLater(child))};
  };
  GRAFT_CASE((ids, definitions, body), Keep(ids, definitions, body)) {
    Physicals later;
    for (const Plan& definition : definitions) later.push_back(PlanLater(definition));
    return {KeepExec(ids, std::move(later), PlanLater(body))};
  };
  GRAFT_CASE((id, output), Kept(id, output)) { return {KeptExec(id, output)}; };
  GRAFT_CASE((node), node = Recursion.where()) {
    return {RecursionExec(node->id, node->output, PlanLater(node->anchor), PlanLater(node->step),
                          node->max_levels, node->max_rows)};
  };
  GRAFT_CASE((id, output), WorkingTable(id, output)) { return {WorkingTableExec(id, output)}; };
}

}  // namespace graft::planner
