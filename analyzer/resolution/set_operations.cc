#include "graft/algebra/plans/bag_operations.h"
#include "graft/algebra/plans/window.h"
#include "graft/analyzer/coercion/types.h"
#include "graft/analyzer/resolution/resolver.h"
#include "graft/analyzer/rules.h"

namespace graft::analyzer {
namespace {

// The inputs, with their columns cast to the types that they have in common.
Plans widened(std::string_view operation, const Plans& children, Context& context) {
  Plans inputs;
  std::vector<DataType> types;
  for (const Plan& child : children) {
    inputs.push_back(resolve_query(child, context));
    const Attributes& columns = output_of(inputs.back());
    if (inputs.size() == 1) types.resize(columns.size(), TypeId::null);
    if (columns.size() != types.size()) {
      throw Error("NUM_COLUMNS_MISMATCH",
                  fmt::format("The first input of {} has {} columns, and input {} has {}.",
                              operation, types.size(), inputs.size(), columns.size()),
                  child.origin());
    }
    for (size_t i = 0; i < types.size(); ++i) {
      const DataType common = positional_common_type(types[i], columns[i]->type);
      if (!common) {
        throw Error(
            "INCOMPATIBLE_COLUMN_TYPE",
            fmt::format("Column {} of {} is {} in input {}, and {} before that.", i + 1, operation,
                        to_sql(columns[i]->type), inputs.size(), to_sql(types[i])),
            child.origin());
      }
      types[i] = common;
    }
  }
  for (Plan& input : inputs) input = cast_columns(input, types, context);
  return inputs;
}

Plan union_of(Plans inputs, Context& context) {
  Schema schema = to_schema(output_of(inputs[0]));
  for (const Plan& input : inputs) {
    for (size_t i = 0; i < schema.size(); ++i) schema[i].nullable |= output_of(input)[i]->nullable;
  }
  Attributes output;
  for (const Field& field : schema) output.push_back(new_attribute(field, context));
  return Union(std::move(output), std::move(inputs));
}

// NULLs are equal.
Expr same_rows(const Plan& a, const Plan& b) {
  Exprs equalities;
  for (const AttributeRef& column : output_of(a)) {
    equalities.push_back(EqualNullSafe(column, output_of(b)[equalities.size()]));
  }
  return conjunction(equalities);
}

// The rows of the first input that each other input has (semi) or lacks (anti).
Plan matched_rows(JoinType type, const Plans& inputs) {
  Plan plan = comparable(inputs[0]);
  for (const Plan& other : std::span(inputs).subspan(1)) {
    plan = Join(type, plan, other, same_rows(plan, other));
  }
  return distinct_rows(plan);
}

// The same for each copy of a row: another input has the nth copy if it has n or more.
Plan matched_copies(JoinType type, const Plans& inputs, Context& context) {
  const Exprs columns = to_exprs(output_of(comparable(inputs[0])));
  Plan plan = with_row_numbers(columns, {}, inputs[0], context);
  const Expr copy = cast_to(output_of(plan).back(), TypeId::bigint);
  for (const Plan& other : std::span(inputs).subspan(1)) {
    const Expr count = new_alias(call("count", {Literal(1)}, context), "count", context);
    plan = Join(type, plan, Aggregate(to_exprs(output_of(other)), Exprs{count}, other),
                And(same_rows(inputs[0], other), LessThanOrEqual(copy, to_attribute(count))));
  }
  return Project(columns, plan);
}

}  // namespace

// ResolveSetOperations: the result has the first input's column names.
//   a INTERSECT b   =>   SELECT DISTINCT * FROM a SEMI JOIN b ON a.x <=> b.x
GRAFT_RULE_TO(ResolveSetOperations, Plan, .mandatory = true) {
  GRAFT_CASE((inputs), UnionAll(inputs)) {
    return named(union_of(widened("UNION", inputs, context), context));
  };
  GRAFT_CASE((inputs), UnionDistinct(inputs)) {
    return named(distinct_rows(union_of(widened("UNION", inputs, context), context)));
  };
  GRAFT_CASE((inputs), Intersect(inputs)) {
    return named(matched_rows(JoinType::semi, widened("INTERSECT", inputs, context)));
  };
  GRAFT_CASE((inputs), IntersectAll(inputs)) {
    const Plans operands = widened("INTERSECT ALL", inputs, context);
    return named(matched_copies(JoinType::semi, operands, context));
  };
  GRAFT_CASE((inputs), ExceptAll(inputs)) {
    const Plans operands = widened("EXCEPT ALL", inputs, context);
    const Plans others(operands.begin() + 1, operands.end());
    const Plan removed = others.size() == 1 ? others[0] : union_of(others, context);
    return named(matched_copies(JoinType::anti, {operands[0], removed}, context));
  };
  GRAFT_CASE((inputs), Except(inputs)) {
    return named(matched_rows(JoinType::anti, widened("EXCEPT", inputs, context)));
  };
}

}  // namespace graft::analyzer
