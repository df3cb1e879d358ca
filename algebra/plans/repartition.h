#pragma once

#include <cstdint>

#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/plan.h"

namespace graft {

inline constexpr uint32_t max_partitions = 100'000;

// The same rows in `count` partitions. Rows that agree on `keys` share one; with no keys, the
// partitions are consecutive runs of equal size.
GRAFT_NODE(Repartition, Plan, (uint32_t, count), (Exprs, keys), (Plan, child));
inline GRAFT_BEHAVIOUR(Repartition) {
  facts.max_rows = node->child.facts().max_rows;
  facts.passes = {output_ids(node->child)};
}

GRAFT_NODE(RepartitionExec, Physical, (uint32_t, count), (Exprs, keys), (Physical, child));
inline GRAFT_BEHAVIOUR(RepartitionExec) {
  if (node->keys.empty()) {
    facts.ordering = node->child.facts().ordering;
  } else {
    facts.distribution = {Distribution::Form::hashed, node->keys};
  }
}

}  // namespace graft
