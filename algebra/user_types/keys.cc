#include "graft/algebra/user_types/keys.h"

#include <fmt/format.h>

#include <algorithm>

#include "graft/algebra/user_types/behaviour.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

const TypeBehaviour& loaded(DataType type) {
  if (const TypeBehaviour* behaviour = behaviour_of(type)) return *behaviour;
  throw Error("USER_TYPE_NOT_LOADED",
              fmt::format("{} has its own equality and order. To compare its values, load its "
                          "plugin or register it.",
                          to_sql(type)));
}

// A slice of a column shares all of its elements, whose keys are not wanted.
void drop_unused_elements(ColumnData& lists) {
  const auto* before = lists.slots<ListRange>();
  auto* after = lists.allocate_data<ListRange>(lists.size);
  std::vector<uint32_t> used;
  for (size_t row = 0; row < lists.size; ++row) {
    after[row] = {static_cast<uint32_t>(used.size()), before[row].size};
    for (uint32_t i = 0; i < before[row].size; ++i) used.push_back(before[row].offset + i);
  }
  lists.children[0] = flatten(lists.children[0], {used.data(), used.size()});
}

Column keys_of_parts(const Column& values) {
  auto keys = std::make_shared<ColumnData>(*values);
  keys->type = key_type(values->type);
  if (keys->type.storage() == Storage::list) drop_unused_elements(*keys);
  for (Column& part : keys->children) part = key_column(part);
  return keys;
}

}  // namespace

bool has_own_order(DataType type) {
  if (!any_user_types()) return false;
  if (has_key(type)) return true;
  if (type.storage() == Storage::list) return has_own_order(type.element());
  return std::ranges::any_of(type.fields(), has_own_order, &Field::type);
}

DataType key_type(DataType type) {
  if (!has_own_order(type)) return type;
  if (has_key(type)) return key_type(loaded(type).key_type);
  if (type.is(TypeId::array)) return DataType::array(key_type(type.element()));
  if (type.is(TypeId::map)) return DataType::map(key_type(type.key()), key_type(type.value()));
  Schema fields;
  for (const Field& field : type.fields()) fields.push_back({field.name, key_type(field.type)});
  return DataType::structure(std::move(fields));
}

Column key_column(const Column& values) {
  const DataType type = values->type;
  if (!has_own_order(type)) return values;
  return map_values(values, key_type(type), [&](const Column& present) {
    return has_key(type) ? key_column(loaded(type).key(present)) : keys_of_parts(present);
  });
}

}  // namespace graft
