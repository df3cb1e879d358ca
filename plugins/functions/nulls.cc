#include "graft/plugins/functions/nulls.h"

#include <algorithm>

namespace graft::functions {

Column null_where(const Column& column, std::span<const Column> masks) {
  Column plain = flatten(column);
  if (std::ranges::none_of(masks, [](const Column& mask) { return mask->nulls; })) return plain;
  auto result = std::make_shared<ColumnData>(*plain);
  uint8_t* nulls = result->allocate_nulls();
  for (size_t row = 0; row < result->size; ++row) {
    nulls[row] = plain->is_null(row) ||
                 std::ranges::any_of(masks, [&](const Column& mask) { return mask->is_null(row); });
  }
  return result;
}

KernelPtr with_null_as(Value value, size_t argument, KernelPtr strict) {
  return column_kernel([value = std::move(value), argument, strict = std::move(strict)](
                           std::span<const Column> arguments, size_t rows) {
    Column result = strict->run(arguments, rows);
    if (!arguments[argument]->nulls) return result;
    ColumnBuilder out(value.type());
    for (size_t row = 0; row < rows; ++row) {
      if (arguments[argument]->is_null(row)) {
        out.append(value);
      } else {
        out.append(*result, row);
      }
    }
    return out.finish();
  });
}

KernelPtr null_kernel(DataType type) {
  return column_kernel(
      [type](std::span<const Column>, size_t rows) { return repeat(Value::null(type), rows); });
}

}  // namespace graft::functions
