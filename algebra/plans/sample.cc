#include "graft/algebra/plans/sample.h"

namespace graft {

GRAFT_BEHAVIOUR(TableSample) {
  facts.deterministic = false;
  facts.max_rows = node->child.facts().max_rows;
  facts.estimate_rows = [fraction = node->fraction](std::span<const double> rows) {
    return fraction * rows[0];
  };
}

}  // namespace graft
