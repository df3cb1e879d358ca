// A planner from the textbook, in place of Graft's: fixed selectivities, the rows out of joins as
// the only cost, and a greedy left-deep order. compare.cc sets it beside the default.
//
//   SET graft.planner.estimator = textbook;
//   SET graft.planner.costModel = textbook;
//   SET graft.planner.joinEnumerator = textbook;

#include <cmath>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/cost_model.h"
#include "graft/algebra/interfaces/join_order.h"

namespace textbook {
namespace {

using namespace graft;

// Each conjunct of a filter keeps a fifth of the rows. Joins go by the built-in formulas.
struct FixedShares final : CardinalityEstimator {
  Estimate estimate_node(const Plan& plan, Estimate built_in, Context& context) const override {
    if (const auto* filter = plan.as(Filter)) {
      const auto tests = static_cast<double>(conjuncts(filter->condition).size());
      built_in.rows = estimate(filter->child, context).rows * std::pow(0.2, tests);
    }
    return built_in;
  }
};

// The rows that a join gives, and those of its table so that the smaller side builds.
struct RowsOut final : CostModel {
  double join_cost(const JoinFigures& join, double /*built_in*/) const override {
    return (join.has_keys ? join.result_rows : join.build_rows * join.probe_rows) + join.build_rows;
  }
  double candidate_cost(const Plan& /*plan*/, const Candidate& candidate,
                        Context& /*context*/) const override {
    // Still tells a filter in the source from one outside it.
    return candidate.cost * 1e-6;
  }
};

// Starts from the smallest input, and each time adds the one that leaves the fewest rows.
struct LeftDeep final : JoinEnumerator {
  const JoinTree* order(JoinGraph& graph, Context& /*context*/) const override {
    const JoinTree* tree = graph.inputs().front();
    while (tree->inputs.size() < graph.inputs().size()) {
      const JoinTree* best = nullptr;
      for (const JoinTree* input : graph.inputs()) {
        const JoinTree* joined = graph.connected(tree, input) ? graph.join(tree, input) : nullptr;
        if (joined && (!best || joined->rows < best->rows)) best = joined;
      }
      // It takes a cross product, or outer joins allow no such order.
      if (!best) return graph.built_in_order();
      tree = best;
    }
    return tree;
  }
};

}  // namespace
}  // namespace textbook

GRAFT_PLUGIN(module) {
  module.provide("textbook", std::make_shared<textbook::FixedShares>());
  module.provide("textbook", std::make_shared<textbook::RowsOut>());
  module.provide("textbook", std::make_shared<textbook::LeftDeep>());
}
