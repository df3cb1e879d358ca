#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <vector>

#include "graft/algebra/algebra.h"

namespace graft::planner {

// The way from an aggregate's input down through joins to some input of theirs, the target. The
// nodes on the way treat all rows of the target alike that agree on the columns `read`.
struct JoinPath {
  struct Step {
    Plan node;  // a Join, a Filter, or a Project that only picks columns
    bool to_right = false;
  };

  // The aggregate's input, with another plan for the target. It has more columns than before.
  Plan with_target(Plan replacement) const;
  // The same rows, with the target joined last, and the way to all that it is joined to. Absent
  // unless only inner joins are on the way, and the others neither read the target nor can fail.
  std::optional<JoinPath> with_target_last() const;
  // The other input of the target's join.
  const Plan& partner() const;

  Plan target;
  std::vector<Step> steps{};
  ColumnSet read{};
  bool padded = false;  // an outer join may give NULLs for the target's columns
};

// Calls `visit` for the inputs of joins, from the top. It says whether to look inside that input.
void for_each_join_input(const Plan& top, absl::FunctionRef<bool(const JoinPath&)> visit);

}  // namespace graft::planner
