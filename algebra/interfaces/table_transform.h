#pragma once

#include <span>

#include "graft/algebra/data/value.h"
#include "graft/algebra/plans/plan.h"
#include "graft/rules/module.h"

namespace graft {

// `TABLE(t)`, as the first argument of an UnresolvedTableFunction.
GRAFT_NODE(TableArgument, Expr, (Plan, plan));

// A table function that gives a plan, and may take a table: `FROM name(TABLE(t), 3)`.
class TableTransform : public Extension {
 public:
  static constexpr auto category = "table transform";

  // `input` gives `columns`, and is absent if there is no table. The result is resolved in turn.
  virtual Plan apply(const Plan& input, const Attributes& columns, std::span<const Value> arguments,
                     Context& context) const = 0;
};

}  // namespace graft
