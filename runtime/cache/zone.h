#pragma once

#include <span>

#include "graft/algebra/interfaces/source.h"

namespace graft::cache {

// The range of some scalars, from the least and the greatest. Long strings are cut short.
ColumnRange range_between(Value min, Value max, bool has_nulls);

// Sums up one column's ranges over some batches. A filter that cannot match `any` matches none of
// them, and one that may match `every` is not worth trying on each.
struct Zone {
  static Zone of(std::span<const ColumnRange> ranges);

  ColumnRange any;
  ColumnRange every;
};

}  // namespace graft::cache
