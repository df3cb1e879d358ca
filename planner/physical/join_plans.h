#pragma once

#include "graft/planner/physical/hypergraph.h"

namespace graft::planner {

// The parts of a Hypergraph that are due where two trees meet, by their indexes and in order.
struct Meeting {
  const Hypergraph::Operator* join = nullptr;  // null for an inner join
  absl::InlinedVector<uint32_t, 4> classes;
  absl::InlinedVector<uint32_t, 4> predicates;
};

// The first member of a class among some inputs, which have one.
const Hypergraph::Class::Member& member_among(const InputSet& inputs,
                                              const Hypergraph::Class& equal);

// Makes the logical nodes for the joins that a search has chosen.
class JoinPlans {
 public:
  // `wanted` are the columns that are read above the cluster.
  JoinPlans(const Hypergraph& graph, ColumnSet wanted)
      : graph_(graph), wanted_(std::move(wanted)) {}

  struct Side {
    const InputSet& inputs;
    const Plan& plan;
  };
  Plan joined(Side first, Side second, const Meeting& meeting);

 private:
  Plan without_spent_columns(const Plan& plan, const InputSet& inputs);

  const Hypergraph& graph_;
  ColumnSet wanted_;
  // For each column: once these inputs are joined, no condition is left to read it.
  absl::flat_hash_map<ColumnId, InputSet> readers_;
};

}  // namespace graft::planner
