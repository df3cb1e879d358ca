#include "graft/planner/logical/building.h"
#include "graft/planner/logical/properties.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {
namespace {

Expr without_constant_branches(const Exprs& branches, Expr otherwise) {
  Exprs open;
  for (const Expr& branch : branches) {
    const auto& [condition, result] = *branch.as(When);
    if (!condition.is(Literal)) {
      open.push_back(branch);
    } else if (condition.as(Literal)->value == Value(true)) {
      otherwise = result;
      break;
    }
  }
  return open.empty() ? otherwise : CaseWhen(open, otherwise);
}

Exprs reachable(const Exprs& values) {
  Exprs found;
  for (const Expr& value : values) {
    if (!is_null_literal(value)) found.push_back(value);
    if (!nullable(value)) break;
  }
  return found;
}

}  // namespace

// SimplifyChoices: CASE, coalesce and IN lose the choices that are never taken.
//   CASE WHEN false THEN a WHEN true THEN b END   =>   b
//   coalesce(NULL, a, 0, b)   =>   coalesce(a, 0)          a IN (1, 1)   =>   a = 1
// The NULL in `a IN (1, NULL)` stays: it turns false into NULL.
GRAFT_RULE(SimplifyChoices) {
  GRAFT_CASE((branches, otherwise), CaseWhen(branches = has(When(Literal(_), _)), otherwise)) {
    return without_constant_branches(branches, otherwise);
  };
  GRAFT_CASE((x), CaseWhen(list(When(_, x)), x)) { return x; };
  GRAFT_CASE((values), Coalesce(values)) {
    const Exprs open = reachable(values);
    if (open.empty()) return values.front();
    return open.size() == 1 ? open.front() : Coalesce(open);
  };
  GRAFT_CASE((x, y), In(x, list(y))) { return EqualTo(x, y); };
  GRAFT_CASE((x, candidates), In(x, candidates)) { return In(x, without_repeats(candidates)); };
}

}  // namespace graft::optimizer
