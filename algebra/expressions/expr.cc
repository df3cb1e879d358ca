#include "graft/algebra/expressions/expr.h"

namespace graft {

ExprFacts::ExprFacts(const Expr& expr, Behaviour<ExprFacts> behaviour) {
  bool children_resolved = true;
  expr.for_each_child([&](const Tree& child) {
    if (!Expr::holds(child)) return;
    const auto& below = static_cast<const ExprFacts&>(child.untyped_facts());
    children_resolved = children_resolved && below.type;
    nullable |= below.nullable;
    deterministic &= below.deterministic;
    can_fail |= below.can_fail;
    foldable &= below.foldable;
  });
  if (children_resolved) behaviour(*this);
  foldable = foldable && deterministic && type;
}

}  // namespace graft
