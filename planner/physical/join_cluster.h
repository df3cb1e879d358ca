#pragma once

#include <vector>

#include "graft/algebra/algebra.h"

namespace graft::planner {

// Joins that stand next to each other, with the filters between them, taken apart.
//
// A zone is a side of a join that is padded with NULLs or is only looked into, less the zones
// within it. Zone 0 is all the rest. Inner joins may be rearranged at will inside one zone.
struct JoinCluster {
  // Whether a cluster starts at this node.
  static bool starts_at(const Plan& plan);
  explicit JoinCluster(const Plan& root);

  struct Input {
    Plan plan;
    size_t zone;
  };

  // A Filter, a Join or a MarkJoin. The inputs below it are from `begin` to `end`, and those of its
  // second side from `middle` on. For a right join, that is the left side.
  struct Step {
    Plan node;
    size_t begin, middle, end;
    size_t zone;
    size_t first_zone, second_zone;  // of its sides
  };

  std::vector<Input> inputs;
  std::vector<Step> steps;  // in the order in which they ran
  size_t zones = 1;
};

// A mark join's is `single`: it too gives each left row once. A filter's is `inner`.
JoinType type_of_step(const Plan& node);
// With a mark join's test.
Exprs conjuncts_of_step(const Plan& node);

}  // namespace graft::planner
