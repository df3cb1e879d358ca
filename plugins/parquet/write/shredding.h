#pragma once

// Nested columns as Parquet's leaf columns, with Dremel's levels.

#include <absl/functional/function_ref.h>
#include <parquet/schema.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "graft/algebra/data/column.h"

namespace graft::parquet_source {

struct Layout {
  std::shared_ptr<parquet::schema::GroupNode> root;
  std::vector<DataType> leaves;
};
// As Spark lays them out. Throws for a column that Parquet cannot hold.
Layout layout_of(const Schema& schema);

// What some rows put into one leaf.
struct Shreds {
  size_t rows;
  std::span<const uint16_t> definitions;  // none if each row has just one value
  std::span<const uint16_t> repetitions;
  Column values;  // without NULLs
};
// Calls `emit` for each of the column's leaves, in order.
void shred(const Column& column, absl::FunctionRef<void(const Shreds&)> emit);

}  // namespace graft::parquet_source
