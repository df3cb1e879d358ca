#include "graft/plugins/functions/aggregates/points.h"

#include <algorithm>
#include <cmath>

#include "graft/plugins/functions/numbers/exact.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

DataType point_type(const Arguments& arguments, size_t i) {
  const DataType type = arguments.type(i);
  return type.is_datetime() || type.is_interval() ? type : arguments.as_number(i);
}

std::vector<double> points_of(const Column& column) {
  const Column plain = flatten(column);
  return with_number(plain->type, [&]<class T>(T) {
    return std::vector<double>(plain->slots<T>(), plain->slots<T>() + plain->size);
  });
}

void append_point(ColumnBuilder& out, double point) {
  const DataType type = out.type();
  if (type.is_floating()) return out.append(Value::of_real(type, point));
  const bool is_decimal = type.is(TypeId::decimal);
  // The double nearest to the greatest value may lie beyond it.
  const Int128 most = is_decimal ? largest_unscaled(type) : INT64_MAX;
  const auto stored = static_cast<Int128>(is_decimal ? std::round(point) : point);
  out.append(Value::of_integer(type, std::clamp(stored, is_decimal ? -most : -most - 1, most)));
}

void append_points(ColumnBuilder& out, std::span<const double> points) {
  if (points.empty()) return out.append_null();
  if (!out.type().is(TypeId::array)) return append_point(out, points[0]);
  for (const double point : points) append_point(out.child(0), point);
  out.close_row();
}

}  // namespace graft::functions
