#include "graft/planner/cost/join_keys.h"

#include "graft/algebra/algebra.h"

namespace graft::planner {

Expr as_key(const Expr& conjunct, const ColumnSet& left, const ColumnSet& right) {
  if (!conjunct.is(EqualTo) && !conjunct.is(EqualNullSafe)) return {};
  const auto& [a, b] = *conjunct.as(Comparison);
  const ColumnSet a_reads = references(a);
  const ColumnSet b_reads = references(b);
  if (!deterministic(conjunct) || a_reads.empty() || b_reads.empty()) return {};

  // Unless both can be NULL, `<=>` matches what `=` does, and `=` can have a join filter.
  const bool needlessly_safe = conjunct.is(EqualNullSafe) && !(nullable(a) && nullable(b));
  Expr key = needlessly_safe ? EqualTo(a, b) : conjunct;
  if (left.includes(a_reads) && right.includes(b_reads)) return key;
  if (left.includes(b_reads) && right.includes(a_reads)) return mirrored(key);
  return {};
}

JoinCondition split_keys(const Exprs& conjuncts, const Plan& left, const Plan& right) {
  JoinCondition condition;
  for (const Expr& conjunct : conjuncts) {
    if (Expr key = as_key(conjunct, output_ids(left), output_ids(right))) {
      condition.keys.push_back(std::move(key));
    } else {
      condition.residual.push_back(conjunct);
    }
  }
  return condition;
}

}  // namespace graft::planner
