#include "graft/planner/logical/empty.h"

#include "graft/algebra/plans/generate.h"
#include "graft/planner/logical/building.h"
#include "graft/planner/logical/properties.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {
namespace {

// The form that emptied() gives.
bool is_bare(const Plan& plan) {
  return plan.is(Values) || (plan.is(Project) && plan.as(Project)->child.is(Values));
}

}  // namespace

Plan padded(const Plan& join, const Plan& side) {
  Exprs columns;
  for (const AttributeRef& column : output_of(join)) {
    const bool present = output_ids(side).contains(column->id);
    columns.push_back(present ? Expr(column) : redefined(column, null_of(column->type)));
  }
  return Project(columns, side);
}

// PropagateEmptyRelations: what can have no rows is not run.
//   FROM t JOIN (FROM u WHERE false) ON t.k = u.k   =>   no rows
//   FROM t LEFT JOIN (FROM u LIMIT 0)   =>   SELECT t.*, NULL FROM t
// `SELECT count(*)` still gives its one row.
GRAFT_RULE(PropagateEmptyRelations) {
  GRAFT_CASE((child), Filter(Literal(false), child)) { return emptied(child); };
  GRAFT_CASE((plan), plan = any<Plan>(), when(has_no_rows(plan) && !is_bare(plan))) {
    return emptied(plan);
  };
  GRAFT_CASE((plan), plan = Generate(_, _, _, that(has_no_rows))) { return emptied(plan); };
  GRAFT_CASE((output, inputs), Union(output, inputs = has(that(has_no_rows)))) {
    return Union(output, only(inputs, std::not_fn(has_no_rows)));
  };
  GRAFT_CASE((join, type, l, r), join = Join(type, l, r, _), when(has_no_rows(r))) {
    if (type == JoinType::anti) return l;
    return filters_left(type) ? emptied(join) : padded(join, l);
  };
  GRAFT_CASE((join, type, l, r), join = Join(type, l, r, _), when(has_no_rows(l))) {
    return filters_right(type) ? emptied(join) : padded(join, r);
  };
  GRAFT_CASE((l, r, mark), MarkJoin(l, r, _, _, mark), when(has_no_rows(r))) {
    return extended(l, {redefined(AttributeRef(mark), Literal(false))});
  };
}

}  // namespace graft::optimizer
