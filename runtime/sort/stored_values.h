#pragma once

#include <absl/container/flat_hash_map.h>

#include "graft/algebra/algebra.h"
#include "graft/runtime/sort/row_order.h"

namespace graft {

// What is computed for each row before it is sorted, and kept with it. The child's columns come
// first.
class StoredValues {
 public:
  explicit StoredValues(const Attributes& input) : values_(to_exprs(input)) {
    for (size_t i = 0; i < values_.size(); ++i) positions_.emplace(values_[i], i);
  }

  size_t position_of(const Expr& value) {
    const auto [known, is_new] = positions_.try_emplace(value, values_.size());
    if (!is_new && deterministic(value)) return known->second;
    values_.push_back(value);
    return values_.size() - 1;
  }

  // The keys of a partition, and then some SortOrders.
  SortKeys keys(const Exprs& partition, const Exprs& order) {
    SortKeys all;
    for (const Expr& key : partition) all.push_back({position_of(key)});
    for (const Expr& item : order) {
      const SortOrderNode& key = *item.as(SortOrder);
      all.push_back({position_of(key.child), {key.ascending, key.nulls_first}});
    }
    return all;
  }

  const Exprs& values() const { return values_; }

 private:
  Exprs values_;
  absl::flat_hash_map<Expr, size_t> positions_;
};

}  // namespace graft
