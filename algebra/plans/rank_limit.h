#pragma once

#include "graft/algebra/plans/physical.h"

namespace graft {

GRAFT_ENUM(Ranking, row_number, rank, dense_rank);

// Stands below a window, and may drop the rows whose `ranking` there would be over `count`. The
// others keep their order. It switches itself off if it drops few.
GRAFT_NODE(RankLimitExec, Physical, (Exprs, partition), (Exprs, order), (Ranking, ranking),
           (uint64_t, count), (Physical, child));
GRAFT_SHOW(RankLimitExec);

}  // namespace graft
