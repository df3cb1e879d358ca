#pragma once

#include <deque>
#include <memory>

#include "graft/algebra/interfaces/join_order.h"
#include "graft/planner/cost/join_choice.h"
#include "graft/planner/physical/join_plans.h"

namespace graft::planner {

// The JoinGraph that enumerators see: it says which trees may be joined, and at what cost.
class JoinSpace final : public JoinGraph {
 public:
  // `wanted` are the columns that are read above the cluster. Its plans may lack any other.
  JoinSpace(const JoinCluster& cluster, ColumnSet wanted, Context& context);

  std::span<const JoinTree* const> inputs() const override { return inputs_; }
  std::span<const JoinEdge> edges() const override { return edges_; }
  bool connected(const JoinTree* a, const JoinTree* b) const override;
  const JoinTree* join(const JoinTree* a, const JoinTree* b) override;
  Plan plan_of(const JoinTree* tree) override;
  const JoinTree* built_in_order() override;

  // Whether it is one of this graph's, with all the inputs.
  bool is_complete(const JoinTree* tree) const;

 private:
  // The figures of one join.
  struct Weighed {
    JoinInputs inputs;
    absl::InlinedVector<std::array<size_t, 2>, 2> key_classes;
    double share_after = 1;  // kept by the filter above a join that is not inner
  };
  // The same, for a join that others are built on.
  struct Base {
    explicit Base(Weighed join) : weighed(std::move(join)), model(weighed.inputs) {}
    Weighed weighed;
    JoinModel model;
    JoinCost cost = model.least_cost();
  };

  struct Subplan : JoinTree {
    size_t zone = 0;
    size_t degree = 0;  // the sum of its inputs' numbers of ties
    double width = 0;
    JoinHint hint = JoinHint::none;
    Meeting meeting;
    // These are filled in on first use.
    mutable Plan plan;
    mutable std::unique_ptr<Base> base;
    mutable std::vector<std::pair<size_t, ColumnEstimate>> values;  // by class, in order
  };
  static const Subplan& own(const JoinTree* tree) { return *static_cast<const Subplan*>(tree); }

  // The parts of the graph that involve one input, by index.
  struct Ties {
    std::vector<uint32_t> classes, predicates, operators, edges;
  };

  void add_edges();
  void add_edge(JoinType type, const InputSet& inputs, Expr condition);
  void follow_leading();
  bool follows_leading(const Subplan& a, const Subplan& b) const;

  Subplan* meet(const Subplan* first, const Subplan* second);
  Weighed weigh(const Subplan& tree, int depth) const;
  ColumnEstimate values_in(const Subplan& tree, size_t index, int depth) const;
  ColumnEstimate derive_values(const Subplan& tree, size_t index, int depth) const;

  Estimator& estimator_;
  const CostModel* costs_;
  const bool has_own_estimator_;
  const Hypergraph graph_;
  JoinPlans plans_;
  std::vector<Ties> ties_;
  std::vector<JoinEdge> edges_;
  std::deque<Subplan> trees_;
  std::vector<const JoinTree*> inputs_;
  std::vector<InputSet> leading_;  // the first input to be joined, the first two, and so on
  absl::flat_hash_map<InputSet, double> asked_;  // what a plugin's estimator has said
};

}  // namespace graft::planner
