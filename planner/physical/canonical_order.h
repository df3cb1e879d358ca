#pragma once

// The search for a join order breaks ties by the numbers of inputs and conditions. These make the
// numbers independent of the order of a FROM list and of its conjuncts.

#include "graft/algebra/interfaces/strategy.h"
#include "graft/planner/physical/join_cluster.h"

namespace graft::planner {

// A hash that is the same in every run, and blind to column ids and to the order of operands.
uint64_t fingerprint(const Tree& tree);

// The number of each of the cluster's inputs, from the one with the fewest rows up.
std::vector<size_t> canonical_numbers(const JoinCluster& cluster, Estimator& estimator);

}  // namespace graft::planner
