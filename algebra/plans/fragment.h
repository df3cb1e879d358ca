#pragma once

// How a plan is resolved a step at a time, as a DataFrame's is.

#include <memory>
#include <string>
#include <vector>

#include "graft/algebra/plans/unresolved.h"

namespace graft {

// A column that a name can mean.
struct ScopedColumn {
  AttributeRef attribute;
  std::shared_ptr<const TableName> table{};
  bool hidden = false;  // the second copy of a USING key, which `*` and a bare name pass over
};

// A plan that has been through the analysis up to its "Resolution" batch, and its columns' names.
// With one in the context, that batch keeps the hidden columns, and leaves its result there.
struct Fragment {
  Plan plan{};
  std::vector<ScopedColumn> columns{};
};
std::string to_string(const Fragment& fragment);

// A fragment as a leaf of an unresolved plan. If it `continues` an earlier step, it stays as it is,
// and the context's fresh ids must be above its own. Otherwise it gets fresh ids, and reads the
// catalog's tables as they are now.
GRAFT_NODE(FragmentUse, Plan, (std::shared_ptr<const Fragment>, fragment), (bool, continues));
inline GRAFT_BEHAVIOUR(FragmentUse) { facts.resolved = false; }

// A SELECT whose columns keep the names of their tables.
GRAFT_NODE(FrameSelect, Plan, (Exprs, columns), (Plan, child));
inline GRAFT_BEHAVIOUR(FrameSelect) { facts.resolved = false; }

// As Pivot, but it groups by `keys`, and not by the columns that it does not mention.
GRAFT_NODE(GroupedPivot, Plan, (Exprs, keys), (Exprs, aggregates), (Expr, key), (Exprs, values),
           (Plan, child));
inline GRAFT_BEHAVIOUR(GroupedPivot) { facts.resolved = false; }

}  // namespace graft
