#include "graft/algebra/plans/rank_limit.h"

#include "graft/algebra/algebra.h"

namespace graft {

GRAFT_SHOW(RankLimitExec) {
  out << "RankLimitExec " << to_string(node->ranking) << " <= " << std::to_string(node->count);
  if (!node->partition.empty()) out << ", partition=[" << node->partition << ']';
  out << ", order=[" << node->order << "] " << node->child;
}

}  // namespace graft
