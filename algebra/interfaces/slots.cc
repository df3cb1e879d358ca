#include "graft/algebra/interfaces/slots.h"

#include <fmt/format.h>

#include <algorithm>

namespace graft::detail {

SlotColumns::SlotColumns(std::span<const Column> columns, size_t read, size_t rows) {
  for (const Column& column : columns) {
    if (column->nulls) add_nulls(*column, rows);
    if (decoded_.size() == read) continue;
    const bool constant = column->encoding == Encoding::constant;
    decoded_.push_back(constant ? column : flatten(column));
    first_.push_back(decoded_.back()->data);
    steps_.push_back(constant ? 0 : slot_size(column->type.storage()));
  }
}

void SlotColumns::add_nulls(const ColumnData& column, size_t rows) {
  const bool constant = column.encoding == Encoding::constant;
  if (constant && !column.nulls[0]) return;
  if (!constant && !nulls_) {
    nulls_ = column.nulls;
    return;
  }
  if (!merged_nulls_) merged_nulls_ = allocate<uint8_t>(rows);
  uint8_t* merged = merged_nulls_.get();
  if (constant) {
    std::fill_n(merged, rows, 1);
  } else {
    std::transform(nulls_, nulls_ + rows, column.nulls, merged, std::bit_or<uint8_t>());
  }
  nulls_ = merged;
}

void Erased::check(const Binding& binding) const {
  if (slot_sizes.size() > binding.arguments.size() + 1 && slot_sizes.back() != 0) {
    throw internal_error("A function reads more arguments than its signature has.");
  }
  for (size_t i = 0; i < slot_sizes.size() && slot_sizes[i] != 0; ++i) {
    const DataType type = i == 0 ? binding.result : type_of(binding.arguments[i - 1]);
    if (type.is_nested() || slot_size(type.storage()) != slot_sizes[i]) {
      throw internal_error(fmt::format("A function holds {} in a C++ type of {} bytes.",
                                       to_sql(type), slot_sizes[i]));
    }
  }
}

}  // namespace graft::detail
