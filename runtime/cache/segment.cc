#include "graft/runtime/cache/segment.h"

#include "graft/algebra/data/narrowing.h"

namespace graft::cache {

Column StoredColumn::batch(size_t number, DataType wanted) const {
  if (!batches[number]) return compressed[number]->expand();
  if (fields.empty()) return narrowed(batches[number], wanted);
  auto record = new_column(wanted, 0);
  *record = *batches[number];
  record->type = wanted;
  size_t next = 0;
  for (const Field& field : wanted.fields()) {
    while (type.fields()[next].name != field.name) ++next;
    record->children.push_back(fields[next++].batch(number, field.type));
  }
  return record;
}

}  // namespace graft::cache
