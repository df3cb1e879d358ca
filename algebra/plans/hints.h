#pragma once

#include <cstdint>
#include <string>

#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/plan.h"

namespace graft {

// Where the two sides of a join disagree, the later of these wins.
GRAFT_ENUM(JoinHint, none, shuffle_replicate_nl, shuffle_hash, merge, broadcast);

// The rows of `child`, with advice for the nearest join above. Inputs whose `leading` is not 0 are
// joined before any other, from the lowest number up.
GRAFT_NODE(Hinted, Plan, (JoinHint, hint), (uint32_t, leading), (Plan, child));
GRAFT_BEHAVIOUR(Hinted);
GRAFT_SHOW(Hinted);

// Does nothing. It shows which hints the join above has followed.
GRAFT_NODE(HintExec, Physical, (JoinHint, hint), (uint32_t, leading), (Physical, child));
GRAFT_BEHAVIOUR(HintExec);
GRAFT_SHOW(HintExec);

// `name(arguments)`, as written. A string among the arguments becomes an UnresolvedColumn.
struct Hint {
  // Throws INVALID_HINT if a hint of that name takes no such arguments.
  Hint(std::string written_name, Exprs written);

  JoinHint join_hint() const;
  bool is_leading() const { return name == "LEADING"; }
  bool is_for_partitions() const;
  // The columns of such a hint.
  Exprs keys() const;
  // `plan` in the partitions that it asks for. The context, if any, has the settings.
  Plan partitioned(Plan plan, const Context* context) const;

  std::string name;  // in upper case
  Exprs arguments;
};

}  // namespace graft
