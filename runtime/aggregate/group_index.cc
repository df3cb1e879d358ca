#include "graft/runtime/aggregate/group_index.h"

#include <bit>

namespace graft {

GroupLayout::GroupLayout(size_t states_size, const Schema& keys)
    : states_size(states_size),
      keys(keys),
      key(keys, RowFormat::Use::group_key),
      strings(std::ranges::count_if(
          keys, [](const Field& field) { return field.type.storage() >= Storage::string; })) {}

void GroupLayout::give(Groups groups, const Owner& owner, TakeGroups take) const {
  for (size_t first = 0; first < groups.size(); first += batch_capacity) {
    const Groups some = groups.subspan(first, std::min(groups.size() - first, batch_capacity));
    std::vector<Column> columns;
    for (size_t k = 0; k < keys.size(); ++k)
      columns.push_back(key.read(k, {some, key_offset()}, owner));
    take(columns, some);
  }
}

GroupIndex::GroupIndex(size_t groups)
    : mask_(std::bit_ceil(2 * groups) - 1),
      memory_(allocate<uint64_t>(mask_ + 1)),
      slots_(memory_.get()) {
  std::fill_n(slots_, mask_ + 1, 0);
}

std::vector<std::byte*> GroupIndex::groups() const {
  std::vector<std::byte*> found(capacity() + 1);
  size_t count = 0;
  for (const uint64_t slot : std::span(slots_, mask_ + 1)) {
    found[count] = address_in(slot);
    count += slot != 0;
  }
  found.resize(count);
  return found;
}

}  // namespace graft
