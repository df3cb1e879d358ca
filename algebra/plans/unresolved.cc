#include "graft/algebra/plans/unresolved.h"

namespace graft {

GRAFT_BEHAVIOUR(UnresolvedRelation) { facts.resolved = false; }
GRAFT_BEHAVIOUR(UnresolvedTableFunction) { facts.resolved = false; }
GRAFT_BEHAVIOUR(UnresolvedValues) { facts.resolved = false; }
GRAFT_BEHAVIOUR(SubqueryAlias) { facts.resolved = false; }
GRAFT_BEHAVIOUR(Select) { facts.resolved = false; }
GRAFT_BEHAVIOUR(UnresolvedJoin) { facts.resolved = false; }
GRAFT_BEHAVIOUR(Lateral) { facts.resolved = false; }
GRAFT_BEHAVIOUR(SetOperation) { facts.resolved = false; }
GRAFT_BEHAVIOUR(UnresolvedLimit) { facts.resolved = false; }
GRAFT_BEHAVIOUR(With) { facts.resolved = false; }

}  // namespace graft
