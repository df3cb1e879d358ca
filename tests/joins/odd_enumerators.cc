// Join enumerators that put the graph to the test.

#include <random>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/join_order.h"

namespace graft {
namespace {

// Any order that the graph allows, cross products included.
struct AtRandom final : JoinEnumerator {
  const JoinTree* order(JoinGraph& graph, Context& /*context*/) const override {
    std::vector<const JoinTree*> trees(graph.inputs().begin(), graph.inputs().end());
    for (int tries = 0; trees.size() > 1 && tries < 100'000; ++tries) {
      std::ranges::shuffle(trees, random);
      if (const JoinTree* joined = graph.join(trees.front(), trees.back())) {
        trees.pop_back();
        trees.front() = joined;
      }
    }
    return trees.front();
  }

  mutable std::mt19937 random{1};
};

struct Forgetful final : JoinEnumerator {
  const JoinTree* order(JoinGraph& graph, Context& /*context*/) const override {
    return graph.join(graph.inputs()[0], graph.inputs()[1]);
  }
};

struct Repeating final : JoinEnumerator {
  const JoinTree* order(JoinGraph& graph, Context& /*context*/) const override {
    return graph.join(graph.built_in_order(), graph.inputs()[0]);
  }
};

}  // namespace
}  // namespace graft

GRAFT_PLUGIN(module) {
  module.provide("random", std::make_shared<graft::AtRandom>());
  module.provide("forgetful", std::make_shared<graft::Forgetful>());
  module.provide("repeating", std::make_shared<graft::Repeating>());
}
