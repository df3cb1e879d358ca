// The operators on missing values.

#include "graft/session/frame/frame.h"
#include "graft/session/frame/functions.h"

namespace graft {
namespace {

Attributes chosen(const frames::Frame& frame, const ColumnNames& names) {
  Attributes found = names.empty() ? frame.visible() : Attributes();
  for (const std::string& name : names) found.push_back(frame.column(name));
  return found;
}

Col is_present(const AttributeRef& attribute) {
  const Col column(attribute);
  const Col not_null = column.is_not_null();
  return attribute->type.is_floating() ? not_null && !fn::isnan(column) : not_null;
}

// Changes the chosen columns that could hold something like `model`, and keeps their types.
DataFrame change_like(const DataFrame& rows, const Col& model, const ColumnNames& names,
                      absl::FunctionRef<Col(const AttributeRef&)> change) {
  const DataType kind = rows.select(model).schema().at(0).type;
  const ColumnSet targets(chosen(rows.frame(), names));
  Cols columns;
  for (const AttributeRef& column : rows.frame().visible()) {
    const bool suits = column->type == kind || (column->type.is_numeric() && kind.is_numeric() &&
                                                column->type.user_name().empty());
    const bool changes = suits && targets.contains(column->id);
    columns.push_back(changes ? change(column).as(column->name) : Col(column));
  }
  return rows.select(columns);
}

}  // namespace

DataFrame DataFrame::drop_nulls(const ColumnNames& columns,
                                std::optional<size_t> min_values) const {
  Exprs tests;
  Col present = 0;
  for (const AttributeRef& column : chosen(*frame_, columns)) {
    tests.push_back(is_present(column).expr());
    present = present + Col(tests.back()).cast(TypeId::integer);
  }
  return where(min_values ? present >= *min_values : Col(conjunction(tests)));
}

DataFrame DataFrame::fill_nulls(const Col& value, const ColumnNames& columns) const {
  return change_like(*this, value, columns, [&](const AttributeRef& column) {
    const Col given(column);
    const Col known = column->type.is_floating() ? fn::when(!fn::isnan(given), given) : given;
    return fn::coalesce(known, value.cast(column->type));
  });
}

DataFrame DataFrame::replace(const Col& from, const Col& to, const ColumnNames& columns) const {
  return change_like(*this, from, columns, [&](const AttributeRef& column) {
    return fn::when(Col(column) == from, to.cast(column->type)).otherwise(Col(column));
  });
}

}  // namespace graft
