#pragma once

// Any aggregate in two steps. The first gives a group's state as BINARY and cannot fail, since an
// overflow is only noted there. The second merges such states, and gives what the aggregate would.
//
//   sum(x)   =>   sum:partial(x) AS s,   and then   sum:final(s, NULL)
//
// The steps are AggregateCalls, and can be split again, with `sum:merge` between them. After the
// states come the original's literals, and a NULL of the same type for each other argument.

#include <absl/functional/function_ref.h>

#include <memory>
#include <string_view>

#include "graft/algebra/expressions/call.h"

namespace graft {

// Whether a call gives the same in two steps, and keeps a state that is worth merging. Such a call
// is not DISTINCT, and ignores the rows that have a NULL argument.
bool splits_in_steps(const Ref<AggregateCallKind>& call, Context& context);

// The first keeps the call's FILTER. The second has none, and ignores a NULL among `states`.
Expr first_step(const Ref<AggregateCallKind>& call);
Expr second_step(const Ref<AggregateCallKind>& call, Expr states);

// Whether it is a call that reads states.
bool merges_states(const AggregateCallNode& call);

// What a first step gives for one row whose columns are all NULL; absent if it ignores that row.
Expr state_of_null_row(const Ref<AggregateCallKind>& first, Context& context);

// The function of a saved call, which may be a step of one that `find` knows.
FunctionRef function_or_step(
    std::string_view name,
    absl::FunctionRef<std::shared_ptr<const Function>(std::string_view)> find);

}  // namespace graft
