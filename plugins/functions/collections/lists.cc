#include "graft/plugins/functions/collections/lists.h"

#include <fmt/format.h>

#include <utility>

namespace graft::functions {
namespace {

bool uses_all_in_order(const Column& lists) {
  size_t next = 0;
  for (size_t row = 0; row < lists->size; ++row) {
    const ListRange range = list_at(lists, row);
    if (range.offset != next || (range.size > 0 && lists->is_null(row))) return false;
    next += range.size;
  }
  return next == elements_of(lists)->size;
}

}  // namespace

void check_array_size(Int128 size) {
  constexpr int64_t max_size = INT32_MAX - 15;
  if (size <= max_size) return;
  throw Error("COLLECTION_SIZE_LIMIT_EXCEEDED",
              fmt::format("An array would have {} elements, and {} is the most.", size, max_size));
}

void Rows::grow(size_t needed) {
  if (needed >= no_row) {
    throw Error("COLLECTION_SIZE_LIMIT_EXCEEDED",
                "A column's arrays or maps have more than 4,294,967,294 elements in all.");
  }
  capacity_ = std::clamp<size_t>(std::max(needed, 2 * capacity_), 64, no_row - 1);
  auto larger = allocate<uint32_t>(capacity_);
  std::copy_n(memory_.get(), size_, larger.get());
  memory_ = std::move(larger);
}

Column gather(const Column& source, const Rows& rows) {
  const auto wanted = rows.from(0);
  if (std::ranges::count(wanted, no_row) == 0) return flatten(source, rows.selection());
  if (source->size == 0) return flatten(repeat(Value::null(source->type), rows.size()));
  Rows present;
  for (const uint32_t row : wanted) present.add(row == no_row ? 0 : row);
  const Column values = flatten(source, present.selection());
  auto result = std::make_shared<ColumnData>(*values);
  uint8_t* nulls = result->allocate_nulls();
  for (size_t i = 0; i < wanted.size(); ++i) nulls[i] = wanted[i] == no_row || values->is_null(i);
  return result;
}

Column Layout::over(DataType type, const Column& source) const {
  return with_elements(lists, type, gather(source, picked));
}

Column with_elements(const Column& lists, DataType type, Column elements) {
  auto result = std::make_shared<ColumnData>(*lists);
  result->type = type;
  result->children = {std::move(elements)};
  return result;
}

Column without_unused_elements(const Column& lists) {
  if (uses_all_in_order(lists)) {
    return with_elements(lists, lists->type, flatten(elements_of(lists)));
  }
  const auto keep = [&](size_t row, Rows& out) {
    out.add(list_at(lists, row));
    return true;
  };
  return lay_out({&lists, 1}, lists->size, keep).over(lists->type, elements_of(lists));
}

std::vector<Column> pooled(Columns lists) {
  std::vector<Column> used;
  std::vector<Column> pieces;
  for (const Column& one : lists) {
    pieces.push_back(elements_of(used.emplace_back(without_unused_elements(one))));
  }
  const Column pool = concatenate(pieces);
  check_array_size(pool->size);
  uint32_t start = 0;
  for (Column& one : used) {
    auto moved = std::make_shared<ColumnData>(*one);
    auto* ranges = moved->allocate_data<ListRange>(one->size);
    for (size_t row = 0; row < one->size; ++row) {
      ranges[row] = {start + list_at(one, row).offset, list_at(one, row).size};
    }
    start += static_cast<uint32_t>(elements_of(one)->size);
    moved->children = {pool};
    one = std::move(moved);
  }
  return used;
}

Column singletons(const Column& values) {
  auto result = new_column(DataType::array(values->type), values->size);
  auto* ranges = result->allocate_data<ListRange>(values->size);
  for (uint32_t row = 0; row < values->size; ++row) ranges[row] = {row, 1};
  result->children = {values};
  return result;
}

Column joined_lists(Columns lists, size_t rows) {
  const std::vector<Column> parts = pooled(lists);
  const auto join = [&](size_t row, Rows& out) {
    for (const Column& part : parts) out.add(list_at(part, row));
    return true;
  };
  return lay_out(lists, rows, join).over(lists[0]->type, elements_of(parts[0]));
}

Column records(DataType type, std::vector<Column> fields, size_t size) {
  auto result = new_column(type, size);
  result->children = std::move(fields);
  return result;
}

BindKernel whole_columns(Column (*function)(DataType, Columns, size_t)) {
  return [function](const Binding& binding) {
    return column_kernel([function, type = binding.result](Columns arguments, size_t rows) {
      return function(type, arguments, rows);
    });
  };
}

}  // namespace graft::functions
