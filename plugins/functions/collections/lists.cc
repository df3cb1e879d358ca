#include "graft/plugins/functions/collections/lists.h"

#include <vector>

namespace graft::functions {

Column with_elements(const Column& lists, DataType type, Column elements) {
  auto result = std::make_shared<ColumnData>(*lists);
  result->type = type;
  result->children = {std::move(elements)};
  return result;
}

Column without_unused_elements(const Column& lists) {
  auto result = std::make_shared<ColumnData>(*lists);
  auto* ranges = result->allocate_data<ListRange>(lists->size);
  std::vector<uint32_t> used;
  for (size_t row = 0; row < lists->size; ++row) {
    const ListRange range = lists->is_null(row) ? ListRange{} : list_at(lists, row);
    ranges[row] = {static_cast<uint32_t>(used.size()), range.size};
    for (uint32_t i = 0; i < range.size; ++i) used.push_back(range.offset + i);
  }
  result->children = {flatten(lists->children[0], {used.data(), used.size()})};
  return result;
}

}  // namespace graft::functions
