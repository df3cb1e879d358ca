#include "graft/algebra/data/narrowing.h"
#include "graft/algebra/expressions/retype.h"
#include "graft/algebra/interfaces/source.h"
#include "graft/algebra/plans/generate.h"
#include "graft/planner/logical/field_uses.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {
namespace {

bool may_narrow(const Ref<ScanKind>& scan) {
  const auto is_nested = [](const AttributeRef& column) { return column->type.is_nested(); };
  return std::ranges::any_of(scan->output, is_nested) && scan->relation->prunes_fields();
}

bool has_fields_to_prune(const Plan& plan) {
  return std::ranges::any_of(collect(plan, Scan), may_narrow) && !has_subquery(plan);
}

AttributeRef with_type(const AttributeRef& column, DataType type, ColumnTypes& changed) {
  if (type == column->type) return column;
  changed.emplace(column->id, type);
  return AttributeRef(column.with(Attribute.type = type));
}

// `inline` gives a column for each field that its structs still have.
Plan with_generator(const Ref<GenerateKind>& generate, const Expr& generator,
                    ColumnTypes& changed) {
  const DataType before = type_of(generate->generator).element();
  const DataType after = type_of(generator).element();
  const auto fields = std::span(generate->output).last(before.fields().size());
  Attributes output(generate->output.data(), fields.data());
  for (uint32_t i = 0; i < fields.size(); ++i) {
    if (const auto position = position_in(after, before, i)) {
      output.push_back(with_type(fields[i], after.fields()[*position].type, changed));
    }
  }
  return generate.with(Generate.generator = generator, Generate.output = output);
}

Plan with_copies_retyped(const Ref<ExpandKind>& expand, ColumnTypes& changed) {
  Exprs rows = expand->projections;
  for (Expr& row : rows) row = retyped(row, changed);
  Attributes output = expand->output;
  for (size_t i = 0; i < output.size() && !rows.empty(); ++i) {
    output[i] = with_type(output[i], type_of(rows[0].as(Tuple)->values[i]), changed);
  }
  return expand.with(Expand.output = output, Expand.projections = rows);
}

Expr over_changed(const Expr& expr, ColumnTypes& changed) {
  Expr result = retyped(expr, changed);
  if (const auto* alias = expr.as(Alias); alias && type_of(result) != type_of(expr)) {
    changed.emplace(alias->id, type_of(result));
  }
  return result;
}

// On the way up, `changed` has the new types of all the columns below.
Plan narrowed(const Plan& plan) {
  Uses uses = uses_in(plan);
  ColumnTypes changed;
  return plan.transform(GRAFT_CASES {
    GRAFT_CASE((scan), scan = Scan.where(), when(may_narrow(scan))) {
      Attributes output;
      for (const AttributeRef& column : scan->output) {
        output.push_back(with_type(column, uses[column->id].narrow(column->type), changed));
      }
      return scan.with(Scan.output = output);
    };
    GRAFT_CASE((generate, generator), generate = Generate(generator, _, _, _)) {
      return with_generator(generate, retyped(generator, changed), changed);
    };
    GRAFT_CASE((expand), expand = Expand.where()) { return with_copies_retyped(expand, changed); };
    GRAFT_CASE((node), node = any<Plan>()) {
      return node.template map_children<Expr>(
          [&](const Expr& expr) { return over_changed(expr, changed); });
    };
  });
}

}  // namespace

// PruneFields: a source that can leave out the fields of structs gives only those that are used.
//   SELECT e.sku FROM t, explode(t.items) AS x(e)   =>   a scan of items: array<struct<sku>>
// A struct that is compared, grouped by, cast or passed to most functions is used whole.
GRAFT_RULE(PruneFields, .order = Order::root_only) {
  GRAFT_CASE((plan), plan = any<Plan>(), when(has_fields_to_prune(plan))) {
    return narrowed(plan);
  };
}

}  // namespace graft::optimizer
