#include "graft/planner/logical/building.h"
#include "graft/planner/logical/key_rules.h"
#include "graft/planner/logical/properties.h"

namespace graft::optimizer {
namespace {

const Exprs& values_of(const Expr& row) { return row.as(Tuple)->values; }

Plan narrowed(const Expr& condition, const ExpandNode& expand) {
  const Exprs rows = only(expand.projections, [&](const Expr& row) {
    ColumnSet nulls;
    for (size_t i = 0; i < expand.output.size(); ++i) {
      if (is_null_literal(values_of(row)[i])) nulls.insert(expand.output[i]->id);
    }
    return !rejects_nulls(condition, nulls);
  });
  if (rows.empty()) return Values(expand.output, Exprs());

  Substitution copied;
  ColumnSet same_in_all;
  for (size_t i = 0; i < expand.output.size(); ++i) {
    const Expr& value = values_of(rows[0])[i];
    const auto has_it = [&](const Expr& row) { return values_of(row)[i] == value; };
    if (!value.is(Attribute) || !std::ranges::all_of(rows, has_it)) continue;
    copied[expand.output[i]->id] = value;
    same_in_all.insert(expand.output[i]->id);
  }
  Exprs moving;
  Exprs staying;
  for (const Expr& part : conjuncts(condition)) {
    (!can_fail(part) && reads_only(part, same_in_all) ? moving : staying).push_back(part);
  }
  if (moving.empty() && rows.size() == expand.projections.size()) return {};
  const Plan input = filtered(expand.child, substituted(moving, copied));
  return filtered(Expand(expand.output, rows, input), staying);
}

}  // namespace

// PruneGroupingSets: a filter on a key drops the grouping sets that lack it, and then runs first.
//   FROM t GROUP BY ROLLUP (a, b) HAVING a = 1
//     =>   FROM t WHERE a = 1 GROUP BY GROUPING SETS ((a, b), (a))
// `HAVING a = 1 OR a IS NULL` keeps the grand total, which needs every row.
GRAFT_RULE(PruneGroupingSets) {
  GRAFT_CASE((condition, expand), Filter(condition, expand = Expand.where()),
             when(deterministic(condition) && all_deterministic(expand->projections))) {
    return narrowed(condition, *expand);
  };
}

}  // namespace graft::optimizer
