#include "graft/algebra/data/narrowing.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <algorithm>

namespace graft {

bool can_lose_fields(DataType type) {
  if (!type.is(TypeId::structure) || !type.user_name().empty()) return false;
  absl::flat_hash_set<std::string> names;
  return std::ranges::all_of(type.fields(), [&](const Field& field) {
    return names.insert(absl::AsciiStrToLower(field.name)).second;
  });
}

bool is_narrowing(DataType narrow, DataType whole) {
  if (narrow == whole) return true;
  if (!narrow || !whole.is_nested() || narrow.id() != whole.id()) return false;
  if (!narrow.user_name().empty() || !whole.user_name().empty()) return false;
  if (whole.is(TypeId::array)) return is_narrowing(narrow.element(), whole.element());
  if (whole.is(TypeId::map)) {
    return narrow.key() == whole.key() && is_narrowing(narrow.value(), whole.value());
  }
  const auto all = whole.fields();
  auto next = all.begin();
  for (const Field& field : narrow.fields()) {
    next = std::ranges::find(next, all.end(), field.name, &Field::name);
    if (next == all.end() || !is_narrowing(field.type, next++->type)) return false;
  }
  const size_t kept = narrow.fields().size();
  return kept == all.size() || (kept > 0 && can_lose_fields(whole));
}

std::optional<uint32_t> position_in(DataType to, DataType from, uint32_t index) {
  const auto fields = to.fields();
  if (fields.size() == from.fields().size()) return index;
  const auto found = std::ranges::find(fields, from.fields()[index].name, &Field::name);
  if (found == fields.end()) return std::nullopt;
  return found - fields.begin();
}

Column narrowed(const Column& column, DataType type) {
  if (column->type == type) return column;
  auto result = std::make_shared<ColumnData>(*column);
  result->type = type;
  result->children.clear();
  if (type.storage() == Storage::list) {
    result->children.push_back(narrowed(column->children[0], type.element()));
  }
  for (uint32_t i = 0; i < type.fields().size(); ++i) {
    const auto position = position_in(column->type, type, i);
    if (position) {
      result->children.push_back(narrowed(column->children[*position], type.fields()[i].type));
    }
  }
  return result;
}

}  // namespace graft
