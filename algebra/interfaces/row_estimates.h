#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "graft/algebra/plans/physical.h"
#include "graft/trees/outline.h"

namespace graft {

// For EXPLAIN ANALYZE. With one in the context, the planner leaves its guesses here.
struct RowEstimates {
  using JoinKey = std::pair<uint32_t, uint32_t>;  // a JoinFilterExec's `join` and `key`

  Physical chosen;                               // before later rules rebuilt its nodes
  absl::flat_hash_map<Tree, double> rows;        // of its nodes
  absl::flat_hash_map<JoinKey, double> filters;  // the share of the rows that each keeps
  double cost = 0;                               // of the whole, by the cost model in use

  // For each line of the final plan's outline, if the planner had a guess.
  std::vector<std::optional<double>> of(std::span<const OutlineLine> plan) const;
};

}  // namespace graft
