#pragma once

// The built-in search for a join order. It sees no more of the graph than a plugin's would.

#include "graft/algebra/interfaces/join_order.h"

namespace graft::planner {

// The cheapest tree without needless cross products, if there are few enough. Otherwise a greedy
// one, improved part by part, in a time that grows about as the number of inputs.
const JoinTree* search_join_order(JoinGraph& graph);

// The cheapest tree over `parts`. Null if cross products are needed, or if there are more than
// `budget` pairs to try.
const JoinTree* join_exactly(JoinGraph& graph, std::span<const JoinTree* const> parts,
                             size_t budget);

// Again and again, joins the two trees whose join has the lowest rank.
const JoinTree* join_greedily(JoinGraph& graph, double (*rank)(const JoinTree* joined));

}  // namespace graft::planner
