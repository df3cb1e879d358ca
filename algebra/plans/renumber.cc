#include "graft/algebra/plans/renumber.h"

#include <absl/container/flat_hash_map.h>

#include "graft/trees/cases.h"

namespace graft {

Tree with_fresh_ids(const Tree& tree, Context& context, const ColumnSet& kept) {
  absl::flat_hash_map<ColumnId, ColumnId> fresh;
  const auto fresh_for = [&](ColumnId id) {
    const auto [found, is_new] = fresh.try_emplace(id);
    if (is_new) found->second = context.fresh_id();
    return found->second;
  };
  const auto renumber = GRAFT_CASES {
    GRAFT_CASE((column), column = Attribute.where(), when(!kept.contains(column->id))) {
      return column.with(Attribute.id = fresh_for(column->id));
    };
    GRAFT_CASE((alias), alias = Alias.where()) {
      return alias.with(Alias.id = fresh_for(alias->id));
    };
  };
  return transform(tree, renumber, Order::bottom_up, Scope::enter_nested);
}

}  // namespace graft
