#pragma once

#include "graft/planner/physical/join_graph.h"

namespace graft::planner {

// A cheap way to join all of a graph's inputs: the cheapest without needless cross products, unless
// there are too many ways to try. It gives the columns of the inner inputs, in any order.
Plan search_join_order(const JoinGraph& graph, Estimator& estimator);

}  // namespace graft::planner
