#pragma once

// Values of any type as bytes that compare, with memcmp, as the values do in SQL. No encoding is a
// prefix of another, so keys of several columns are simply joined. Sorting orders by these bytes,
// and hash tables hold nested values in this form.

#include <bit>
#include <cmath>
#include <concepts>
#include <limits>
#include <string>
#include <string_view>

#include "graft/algebra/data/column.h"
#include "graft/algebra/data/column_builder.h"

namespace graft {

struct KeyOptions {
  bool ascending = true;
  bool nulls_first = true;
  // Off for a value that is only carried along, and must come back as it was.
  bool normalize = true;
};

// Keys know one NaN, and no -0.0.
template <std::floating_point T>
T normalized(T value) {
  if (std::isnan(value)) return std::numeric_limits<T>::quiet_NaN();
  return value == 0 ? 0 : value;
}

void encode_key(const ColumnData& column, size_t row, KeyOptions options, std::string& out);
// Reads one value that was encoded in ascending order from the front of `bytes`.
void decode_key(std::string_view& bytes, ColumnBuilder& out);

}  // namespace graft
