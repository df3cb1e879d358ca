#include "graft/planner/logical/building.h"
#include "graft/planner/logical/properties.h"
#include "graft/planner/logical/relation_rules.h"

namespace graft::optimizer {
namespace {

// The columns of `input` that are among `read`, and cannot be keys.
ColumnSet maps_read(const Plan& input, const ColumnSet& read) {
  return ColumnSet(only(output_of(input), [&](const AttributeRef& column) {
    return !column->type.is_orderable() && read.contains(column->id);
  }));
}

// `inner` with each value that it takes out of a map of `input` in a new column of `input`.
Plan with_reads_hoisted(const Plan& inner, Plan& input) {
  if (outer_references(inner).empty()) return inner;
  const ColumnSet maps = maps_read(input, outer_references(inner));
  if (maps.empty()) return inner;
  const auto is_read = [&](const Expr& value) {
    return (value.is(Call) || value.is(GetField)) && type_of(value).is_orderable() &&
           harmless(value) && references(value).intersects(maps) &&
           reads_only(value, output_ids(input));
  };
  Exprs columns;
  const Plan rest = inner.transform_down(GRAFT_CASES {
    GRAFT_CASE((value), value = any<Expr>(), when(is_read(value))) {
      columns.push_back(new_alias(value, "entry", context));
      return to_attribute(columns.back());
    };
  });
  input = extended(input, columns);
  return rest;
}

bool may_hold_subquery(const Plan& node) {
  return has_subquery(node) && node.children().size() == 1 &&
         !maps_read(node.children()[0], node.facts().needs).empty();
}

}  // namespace

// HoistMapReads: a subquery reads values, not the outer maps that hold them, since unnesting may
// have to group by what it reads.
//   WHERE (SELECT sum(v) FROM u WHERE u.k < t.m['a']) > 0   =>   ... WHERE u.k < t.entry ...
GRAFT_RULE(HoistMapReads, .scope = Scope::enter_nested, .mandatory = true) {
  GRAFT_CASE((join, left, right), join = Join(_, left, right, _)) {
    Plan input = left;
    const Plan inner = with_reads_hoisted(right, input);
    if (input == left) return {};
    return Project(columns_of(join), join.with(Join.left = input, Join.right = inner));
  };
  GRAFT_CASE((node), node = any<Plan>(), when(may_hold_subquery(node))) {
    Plan input = node.children()[0];
    const auto in_subqueries = GRAFT_CASES {
      GRAFT_CASE((subquery), subquery = ScalarSubquery(_) | Exists(_) | InSubquery(_, _)) {
        return subquery.template map_children<Plan>(
            [&](const Plan& inner) { return with_reads_hoisted(inner, input); });
      };
    };
    const Plan rest =
        node.map_children<Expr>([&](const Expr& e) { return e.transform(in_subqueries); });
    return projected(rest.map_children([&](const Plan&) { return input; }), columns_of(node));
  };
}

}  // namespace graft::optimizer
