#include "graft/analyzer/coercion/types.h"

#include "graft/algebra/data/coercion.h"

namespace graft::analyzer {

DataType positional_common_type(DataType a, DataType b) {
  if (const DataType common = common_type(a, b)) return common;
  if (a.is(TypeId::array) && b.is(TypeId::array)) {
    const DataType element = positional_common_type(a.element(), b.element());
    return element ? DataType::array(element) : DataType();
  }
  if (!a.is(TypeId::structure) || !b.is(TypeId::structure)) return {};
  if (a.fields().size() != b.fields().size()) return {};
  Schema fields;
  for (const Field& field : a.fields()) {
    const DataType type = positional_common_type(field.type, b.fields()[fields.size()].type);
    if (!type) return {};
    fields.push_back({field.name, type});
  }
  return DataType::structure(std::move(fields));
}

Plan cast_columns(const Plan& plan, std::span<const DataType> types, Context& context) {
  if (std::ranges::equal(output_of(plan), types, {}, type_of)) return plan;
  Exprs columns;
  for (const AttributeRef& column : output_of(plan)) {
    const DataType type = types[columns.size()];
    columns.push_back(column->type == type ? Expr(column)
                                           : new_alias(Cast(column, type), column->name, context));
  }
  return Project(std::move(columns), plan);
}

}  // namespace graft::analyzer
