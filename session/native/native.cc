#include "graft/session/native/native.h"

#include <fmt/format.h>

#include <algorithm>

#include "graft/trees/error.h"

namespace graft::native {

void throw_null(DataType type) {
  throw Error("NOT_NULL_ASSERT_VIOLATION",
              fmt::format("A value of type {} is NULL, which in C++ only a std::optional can hold.",
                          to_sql(type)));
}

void throw_out_of_range(DataType type) {
  throw Error(
      "CAST_OVERFLOW",
      fmt::format("A value does not fit on its way between {} and its C++ type.", to_sql(type)));
}

Column with_nulls(const Column& values, std::span<const uint32_t> present, size_t size) {
  if (present.size() == size) return values;
  if (present.empty()) return flatten(repeat(Value::null(values->type), size));
  std::vector<uint32_t> sources(size);
  for (uint32_t i = 0; i < present.size(); ++i) sources[present[i]] = i;
  auto column = std::make_shared<ColumnData>(*flatten(values, {sources.data(), size}));
  uint8_t* nulls = column->allocate_nulls();
  std::fill_n(nulls, size, 1);
  for (size_t i = 0; i < present.size(); ++i) nulls[present[i]] = values->is_null(i);
  return column;
}

std::shared_ptr<ColumnData> new_lists(DataType type, size_t size,
                                      absl::FunctionRef<size_t(size_t)> size_of) {
  auto column = new_column(type, size);
  auto* ranges = column->allocate_data<ListRange>(size);
  size_t offset = 0;
  for (size_t row = 0; row < size; ++row) {
    const size_t elements = size_of(row);
    ranges[row] = {static_cast<uint32_t>(offset), static_cast<uint32_t>(elements)};
    if ((offset += elements) > UINT32_MAX) throw_out_of_range(type);
  }
  return column;
}

}  // namespace graft::native
