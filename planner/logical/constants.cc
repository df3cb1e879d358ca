#include "graft/algebra/data/widening.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/planner/logical/building.h"
#include "graft/planner/logical/properties.h"
#include "graft/planner/logical/rules.h"
#include "graft/trees/holding.h"

namespace graft::optimizer {
namespace {

// Asking this of the children alone means that a fold that fails is not tried again at each parent.
bool computes_from_literals(const Expr& expr) {
  if (expr.is(Literal) || expr.is(Attribute) || expr.is(Alias)) return false;
  bool literals = true;
  expr.for_each_child([&](const Tree& child) { literals &= child.is(Literal); });
  return literals && foldable(expr);
}

Expr folded(const Expr& expr, Context& context) {
  try {
    return Literal(context.get<const Evaluator>().evaluate(expr, context));
  } catch (const Error&) {
    return {};
  }
}

bool has_null_operand(const Expr& expr) {
  bool found = false;
  expr.for_each_child(
      [&](const Tree& child) { found |= child.is(Literal) && child.as(Literal)->value.is_null(); });
  return found;
}

bool never_null(const Expr& expr) { return !nullable(expr); }

}  // namespace

// FoldConstants: what needs no row is computed now.
//   a < 1 + 2   =>   a < 3
// `1 / 0` stays as it is: no row may ever reach it.
GRAFT_RULE(FoldConstants, .scope = Scope::enter_nested) {
  GRAFT_CASE((value, type), Cast(Literal(value), type)) {
    auto wider = widened_integer(value, type);
    return wider ? Literal(*std::move(wider)) : Expr();
  };
  GRAFT_CASE((e), e = any_holding<Expr>(Literal), when(computes_from_literals(e))) {
    return folded(e, context);
  };
  GRAFT_CASE((e), e = Call(_, list()), when(foldable(e))) { return folded(e, context); };
}

// PropagateNulls: what is known of NULLs decides an expression.
//   a + NULL   =>   NULL          id IS NULL   =>   false          count(id)   =>   count(1)
// Only strict operators pass a NULL on: `a OR NULL` may be true.
GRAFT_RULE(PropagateNulls) {
  GRAFT_CASE((), IsNull(that(never_null))) { return Literal(false); };
  GRAFT_CASE((), IsNotNull(that(never_null))) { return Literal(true); };
  GRAFT_CASE((count), count = AggregateCall("count", list(Attribute(_, _, _, false)), false, _)) {
    return count.with(AggregateCall.arguments = Exprs{Literal(1)});
  };
  GRAFT_CASE((), In(that(is_null_literal), has(_))) { return null_of(TypeId::boolean); };
  GRAFT_CASE((e), e = any_holding<Expr>(Literal),
             when(has_null_operand(e) && e.facts().strict && !e.is(Alias))) {
    return null_of(type_of(e));
  };
}

}  // namespace graft::optimizer
