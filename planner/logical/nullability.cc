#include "graft/planner/logical/building.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {
namespace {

Expr with_nullable(const Expr& column, bool is_nullable) {
  if (nullable(column) == is_nullable) return column;
  return AttributeRef(column).with(Attribute.nullable = is_nullable);
}

// The columns of a Union or an Expand, each of which takes one value from each of `sources`.
Attributes nullable_as(Attributes output, const auto& sources, const auto& values_of) {
  for (size_t i = 0; i < output.size(); ++i) {
    const auto may_be_null = [&](const auto& source) { return nullable(values_of(source)[i]); };
    output[i] = AttributeRef(with_nullable(output[i], std::ranges::any_of(sources, may_be_null)));
  }
  return output;
}

Plan with_exact_reads(const Plan& node) {
  ColumnSet inputs;
  ColumnSet nullable_inputs;
  for (const Plan& child : node.children()) {
    inputs |= output_ids(child);
    for (const AttributeRef& column : output_of(child)) {
      if (column->nullable) nullable_inputs.insert(column->id);
    }
  }
  const auto is_stale = [&](const AttributeNode& column) {
    return inputs.contains(column.id) && column.nullable != nullable_inputs.contains(column.id);
  };
  const auto find_stale = [&](const Tree& part) {
    if (Plan::holds(part) && part.node() != node.node()) return Next::skip_children;
    return part.is(Attribute) && is_stale(*part.as(Attribute)) ? Next::stop : Next::descend;
  };
  if (inputs.empty() || walk(node, find_stale, kind_of(Attribute).bit)) return node;
  return node.map_children<Expr>([&](const Expr& expr) {
    return expr.transform(GRAFT_CASES {
      GRAFT_CASE((column), column = Attribute.where(), when(is_stale(*column))) {
        return with_nullable(column, !column->nullable);
      };
    });
  });
}

Plan with_exact_output(const Plan& node) {
  if (const auto* all = node.as(Union)) {
    const auto columns = [](const Plan& input) -> const Attributes& { return output_of(input); };
    return Union(nullable_as(all->output, all->inputs, columns), all->inputs);
  }
  if (const auto* expand = node.as(Expand)) {
    const auto values = [](const Expr& row) -> const Exprs& { return row.as(Tuple)->values; };
    return Expand(nullable_as(expand->output, expand->projections, values), expand->projections,
                  expand->child);
  }
  if (const auto* join = node.as(MarkJoin)) {
    return Ref<MarkJoinKind>(node).with(MarkJoin.mark =
                                            with_nullable(join->mark, nullable(join->test)));
  }
  return node;
}

}  // namespace

Plan with_exact_nullability(const Plan& plan) {
  return plan.transform(GRAFT_CASES {
    GRAFT_CASE((node), node = any<Plan>()) { return with_exact_output(with_exact_reads(node)); };
  });
}

// RefreshNullability: columns that other rules have made free of NULLs say so, which spares the
// operators their checks.
//   FROM t LEFT JOIN u ON ... WHERE u.v > 0   =>   an inner join, above which u.id is not NULL
// Below the filter, `u.v` is as nullable as ever.
GRAFT_RULE(RefreshNullability, .order = Order::root_only) {
  GRAFT_CASE((plan), plan = any<Plan>()) { return with_exact_nullability(plan); };
}

}  // namespace graft::optimizer
