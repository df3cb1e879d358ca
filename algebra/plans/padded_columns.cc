#include "graft/algebra/plans/padded_columns.h"

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/source.h"

namespace graft {

PaddedColumns padded_columns(const Plan& plan, const Catalog& catalog) {
  PaddedColumns lengths;
  for (const auto& scan : collect(plan, Scan, Scope::enter_nested)) {
    const auto& address = scan->relation.address;
    const auto entry =
        address && !address->table.empty() ? catalog.find(address->table) : std::nullopt;
    const auto* own = dynamic_cast<const PaddedRelation*>(scan->relation.relation.get());
    if (!own && (!entry || entry->padded_lengths.empty())) continue;
    for (size_t i = 0; i < scan->output.size(); ++i) {
      const uint32_t column = scan->ordinals[i];
      const uint32_t length = own ? own->padded_length(column) : entry->padded_lengths.at(column);
      if (length > 0) lengths[scan->output[i]->id] = length;
    }
  }
  if (lengths.empty()) return lengths;

  absl::flat_hash_map<ColumnId, std::vector<ColumnId>> copies;
  for (const auto& alias : collect(plan, Alias, Scope::enter_nested)) {
    if (const auto* source = alias->child.as(Attribute)) copies[source->id].push_back(alias->id);
  }
  // As in Spark, a union's first input decides.
  for (const auto& all : collect(plan, Union, Scope::enter_nested)) {
    for (size_t i = 0; i < all->output.size(); ++i) {
      copies[output_of(all->inputs[0])[i]->id].push_back(all->output[i]->id);
    }
  }
  std::vector<std::pair<ColumnId, uint32_t>> pending(lengths.begin(), lengths.end());
  while (!pending.empty()) {
    const auto [id, length] = pending.back();
    pending.pop_back();
    for (const ColumnId copy : copies[id]) {
      if (lengths.emplace(copy, length).second) pending.emplace_back(copy, length);
    }
  }
  return lengths;
}

}  // namespace graft
