#include "graft/plugins/functions/lambdas/elements.h"

#include "graft/plugins/functions/collections/signatures.h"

namespace graft::functions {

Elements::Elements(const Column& column) : lists(without_unused_elements(column)) {
  for (size_t row = 0; row < lists->size; ++row) owners.add_copies(row, list_at(lists, row).size);
}

Column Elements::apply(const BoundLambda& lambda) const {
  if (lists->type.is(TypeId::map)) return lambda(elements_of(lists)->children, owners.selection());
  auto indices = new_column(TypeId::integer, owners.size());
  auto* next = indices->allocate_data<uint32_t>(owners.size());
  for (size_t row = 0; row < lists->size; ++row) {
    const uint32_t size = list_at(lists, row).size;
    write_run(next, size, 0, 1);
    next += size;
  }
  return lambda(std::array<Column, 2>{elements_of(lists), indices}, owners.selection());
}

std::vector<LambdaShape> element_shape(const Arguments& arguments) {
  return {{.parameters = {array_argument(arguments, 0).element()}}};
}

std::vector<LambdaShape> indexed_element_shape(const Arguments& arguments) {
  return {{.parameters = {array_argument(arguments, 0).element(), TypeId::integer}, .optional = 1}};
}

std::vector<LambdaShape> entry_shape(const Arguments& arguments) {
  const DataType type = map_argument(arguments, 0);
  return {{.parameters = {type.key(), type.value()}}};
}

}  // namespace graft::functions
