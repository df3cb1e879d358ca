#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <span>

#include "graft/algebra/data/column.h"

namespace graft::interpreter {

// A set of 64-bit integers, as ascending ranges with gaps between them.
class IntegerSet {
 public:
  using Ranges = absl::InlinedVector<Bounds, 2>;

  IntegerSet() = default;
  // The union of ranges in any order. One whose min is above its max is empty.
  explicit IntegerSet(Ranges ranges);
  static IntegerSet everything() { return IntegerSet({{INT64_MIN, INT64_MAX}}); }

  const Ranges& ranges() const { return ranges_; }
  // The ranges that reach into `bounds`.
  std::span<const Bounds> overlapping(Bounds bounds) const;
  bool empty() const { return ranges_.empty(); }
  bool is_everything() const { return !empty() && ranges_[0] == Bounds{INT64_MIN, INT64_MAX}; }

  IntegerSet operator~() const;
  IntegerSet operator|(const IntegerSet& other) const;

 private:
  Ranges ranges_;
};

// A binary search without branches, among at least one ascending range.
inline bool lies_in(std::span<const Bounds> ranges, int64_t value) {
  const Bounds* range = ranges.data();
  for (size_t size = ranges.size(); size > 1; size -= size / 2) {
    range += range[size / 2].min <= value ? size / 2 : 0;
  }
  return (range->min <= value) & (value <= range->max);
}

}  // namespace graft::interpreter
