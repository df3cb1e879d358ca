#include "graft/analyzer/coercion/types.h"

#include <absl/container/flat_hash_map.h>

#include "graft/algebra/data/coercion.h"

namespace graft::analyzer {

DataType positional_common_type(DataType a, DataType b) {
  if (const DataType common = common_type(a, b)) return common;
  if (!a.user_name().empty() || !b.user_name().empty()) return {};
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

DataType strict_common_type(DataType a, DataType b) {
  if (!a.user_name().empty() || !b.user_name().empty()) return common_type(a, b);
  const bool mixes_strings =
      a.is(TypeId::string) != b.is(TypeId::string) && !a.is(TypeId::null) && !b.is(TypeId::null);
  return mixes_strings ? DataType() : common_type(a, b);
}

DataType type_named(std::string_view name) {
  using enum TypeId;
  static const absl::flat_hash_map<std::string_view, DataType> types = {
      {"boolean", boolean}, {"tinyint", tinyint},     {"smallint", smallint},
      {"int", integer},     {"bigint", bigint},       {"float", float32},
      {"double", float64},  {"string", string},       {"binary", binary},
      {"date", date},       {"timestamp", timestamp}, {"decimal", DataType::decimal(10, 0)}};
  const auto found = types.find(name);
  return found == types.end() ? DataType() : found->second;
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
