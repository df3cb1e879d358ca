#pragma once

// How much a filter may compute again, in order to move below a projection.

#include "graft/algebra/algebra.h"

namespace graft::optimizer {

// What inlining may add to one conjunct. It bounds the growth over a tower of `a + a AS a`.
inline constexpr uint32_t largest_filter_growth = 64;

// The aliases among `read` that are small enough.
inline Substitution aliases_for_filters(const Exprs& named, const ColumnSet& read) {
  constexpr uint32_t largest_inlined = 16;
  Substitution found;
  for (const Expr& column : named) {
    const auto* alias = column.as(Alias);
    if (alias && alias->child.size() <= largest_inlined && read.contains(alias->id)) {
      found.emplace(alias->id, alias->child);
    }
  }
  return found;
}

}  // namespace graft::optimizer
