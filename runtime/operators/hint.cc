#include "graft/runtime/operators/hint.h"

#include "graft/algebra/interfaces/operator.h"
#include "graft/algebra/plans/hints.h"

namespace graft {

// RunHint: gives the rows of a hint's input as they are.
GRAFT_RULE_TO(RunHint, Operator, .mandatory = true) {
  GRAFT_CASE((child), HintExec(_, _, child)) { return context.get<Execution>().prepare(child); };
}

}  // namespace graft
