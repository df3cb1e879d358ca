#include "graft/session/native/rows.h"

#include <absl/strings/match.h>
#include <fmt/ranges.h>

#include "graft/session/frame/functions.h"
#include "graft/trees/wording.h"

namespace graft::native {
namespace {

// A cast that gives the same number or fails, but for a float's rounding.
bool widens(DataType from, DataType to) {
  if (from.is(TypeId::null)) return true;
  if (!from.user_name().empty() || !to.user_name().empty()) return false;
  if (from.is_interval()) return from.id() == to.id();
  if (from.is(TypeId::date)) return to.is_datetime();
  if (!from.is_numeric() || !to.is_numeric()) return false;
  if (to.is_floating()) return to.is(TypeId::float64) || !from.is(TypeId::float64);
  return !from.is_floating() && from.scale() <= to.scale();
}

bool is_numbered(std::span<const Field> fields) {
  return !fields.empty() && fields.back().name == fmt::format("_{}", fields.size());
}

// For each wanted field, the position of the one that has its values.
Ordinals matched(std::span<const Field> given, std::span<const Field> wanted, bool by_position,
                 const std::string& path) {
  std::vector<std::string> names;
  for (const Field& field : given) names.push_back(field.name);
  if (by_position && given.size() != wanted.size()) {
    throw Error("UNSUPPORTED_DESERIALIZER.FIELD_NUMBER_MISMATCH",
                fmt::format("The C++ type takes {} values, but there are {}: {}.", wanted.size(),
                            given.size(), fmt::join(names, ", ")));
  }
  Ordinals positions;
  for (const Field& field : wanted) {
    const auto is_it = [&](const auto& name) { return absl::EqualsIgnoreCase(name, field.name); };
    const auto count = by_position ? 1 : std::ranges::count_if(names, is_it);
    if (count != 1) {
      throw Error(
          count == 0 ? "UNRESOLVED_COLUMN.WITH_SUGGESTION" : "AMBIGUOUS_REFERENCE",
          fmt::format("The C++ type has the field `{}{}`, and {} columns have that name.{}", path,
                      field.name, count, count ? "" : did_you_mean(field.name, names)));
    }
    positions.push_back(by_position ? positions.size()
                                    : std::ranges::find_if(names, is_it) - names.begin());
  }
  return positions;
}

Col conformed_record(const Col& record, DataType from, DataType to, const std::string& path) {
  const Ordinals positions = matched(from.fields(), to.fields(), is_numbered(to.fields()), path);
  Cols fields;
  for (const Field& field : to.fields()) {
    const Field& given = from.fields()[positions[fields.size()]];
    const Expr value =
        conformed(record[given.name].expr(), given.type, field.type, path + field.name);
    fields.push_back(Col(value).as(field.name));
  }
  return fn::when(record.is_not_null(), fn::record.call(fields));
}

}  // namespace

Expr conformed(const Expr& value, DataType from, DataType to, const std::string& path) {
  if (from == to) return value;
  if (widens(from, to)) return Cast(value, to);
  if (!from.is_nested() || from.id() != to.id() || from.user_name() != to.user_name()) {
    throw Error("CANNOT_UP_CAST_DATATYPE",
                fmt::format("`{}` is {}, and its C++ type takes {}. Cast it, or change that type.",
                            path, to_sql(from), to_sql(to)));
  }
  const auto part = [&](const Col& one, DataType (DataType::*which)() const) {
    return Col(conformed(one.expr(), (from.*which)(), (to.*which)(), path));
  };
  const Col whole(value);
  if (to.is(TypeId::structure)) return conformed_record(whole, from, to, path + ".").expr();
  if (to.is(TypeId::array)) {
    return fn::transform(whole, [&](const Col& x) { return part(x, &DataType::element); }).expr();
  }
  const Col keyed = fn::Named{"transform_keys"}(
      whole, [&](const Col& key, const Col&) { return part(key, &DataType::key); });
  return fn::Named{"transform_values"}(
             keyed, [&](const Col&, const Col& x) { return part(x, &DataType::value); })
      .expr();
}

Exprs conformed(const Attributes& input, const RowShape& shape) {
  const Ordinals positions = matched(to_schema(input), shape.schema, shape.by_position, "");
  Exprs columns;
  for (const Field& field : shape.schema) {
    const AttributeRef& given = input[positions[columns.size()]];
    columns.push_back(
        Col(conformed(given, given->type, field.type, given->name)).as(field.name).expr());
  }
  return columns;
}

void require_values(const Batch& batch, const Schema& schema) {
  for (size_t i = 0; i < schema.size(); ++i) {
    const ColumnData& column = *batch.columns[i];
    for (size_t row = 0; column.nulls && !schema[i].nullable && row < batch.size; ++row) {
      if (!column.is_null(row)) continue;
      throw Error(
          "NOT_NULL_ASSERT_VIOLATION",
          fmt::format("`{}` is NULL in some row, which in C++ only a std::optional can hold.",
                      schema[i].name));
    }
  }
}

}  // namespace graft::native
