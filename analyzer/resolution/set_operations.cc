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

// The rows of the first input that each other input has (semi) or lacks (anti). NULLs are equal.
Plan matched_rows(JoinType type, const Plans& inputs) {
  Plan plan = comparable(inputs[0]);
  for (const Plan& other : std::span(inputs).subspan(1)) {
    Exprs equalities;
    for (const AttributeRef& column : output_of(plan)) {
      equalities.push_back(EqualNullSafe(column, output_of(other)[equalities.size()]));
    }
    plan = Join(type, plan, other, conjunction(equalities));
  }
  return distinct_rows(plan);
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
  GRAFT_CASE((inputs), Except(inputs)) {
    return named(matched_rows(JoinType::anti, widened("EXCEPT", inputs, context)));
  };
}

}  // namespace graft::analyzer
