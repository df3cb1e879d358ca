#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>

#include "graft/algebra/expressions/attribute.h"

namespace graft {

class NumberedGroups;

// A service while a plan is prepared. A GroupJoinExec leaves its groups here, under the id of their
// number, for its NumberGroupsExec to take.
struct GroupJoins : absl::flat_hash_map<ColumnId, std::shared_ptr<NumberedGroups>> {};

}  // namespace graft
