#include "graft/session/result.h"

#include <utility>

#include "graft/algebra/data/column_builder.h"

namespace graft {

Result Result::of_rows(Schema schema, const std::vector<std::vector<Value>>& rows) {
  Batch batch{.size = rows.size()};
  for (size_t column = 0; column < schema.size(); ++column) {
    ColumnBuilder builder(schema[column].type);
    for (const auto& row : rows) builder.append(row.at(column));
    batch.columns.push_back(builder.finish());
  }
  return {std::move(schema), {std::move(batch)}};
}

size_t Result::row_count() const {
  size_t count = 0;
  for (const Batch& batch : batches) count += batch.size;
  return count;
}

std::vector<std::vector<Value>> Result::rows() const {
  std::vector<std::vector<Value>> rows;
  for (const Batch& batch : batches) {
    for (size_t row = 0; row < batch.size; ++row) {
      auto& values = rows.emplace_back();
      for (const Column& column : batch.columns) values.push_back(value_at(column, row));
    }
  }
  return rows;
}

}  // namespace graft
