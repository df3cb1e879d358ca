#pragma once

// The parser's set operations that count the copies of each row.

#include "graft/algebra/plans/unresolved.h"

namespace graft {

GRAFT_MEMBER(IntersectAll, SetOperation);
GRAFT_MEMBER(ExceptAll, SetOperation);

}  // namespace graft
