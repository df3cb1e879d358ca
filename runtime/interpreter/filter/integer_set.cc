#include "graft/runtime/interpreter/filter/integer_set.h"

#include <algorithm>
#include <utility>

namespace graft::interpreter {

IntegerSet::IntegerSet(Ranges ranges) {
  std::ranges::sort(ranges, {}, &Bounds::min);
  for (const Bounds& range : ranges) {
    if (range.min > range.max) continue;
    if (!ranges_.empty() && range.min <= Int128{ranges_.back().max} + 1) {
      ranges_.back().max = std::max(ranges_.back().max, range.max);
    } else {
      ranges_.push_back(range);
    }
  }
}

std::span<const Bounds> IntegerSet::overlapping(Bounds bounds) const {
  return {std::ranges::lower_bound(ranges_, bounds.min, {}, &Bounds::max),
          std::ranges::upper_bound(ranges_, bounds.max, {}, &Bounds::min)};
}

IntegerSet IntegerSet::operator~() const {
  IntegerSet gaps;
  int64_t next = INT64_MIN;
  for (const Bounds& range : ranges_) {
    if (next < range.min) gaps.ranges_.push_back({next, range.min - 1});
    if (range.max == INT64_MAX) return gaps;
    next = range.max + 1;
  }
  gaps.ranges_.push_back({next, INT64_MAX});
  return gaps;
}

IntegerSet IntegerSet::operator|(const IntegerSet& other) const {
  Ranges both = ranges_;
  both.insert(both.end(), other.ranges_.begin(), other.ranges_.end());
  return IntegerSet(std::move(both));
}

}  // namespace graft::interpreter
