#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "graft/trees/outline.h"

namespace graft {

// A position in both of two sequences, or in the only one that has that item.
struct Aligned {
  std::optional<size_t> before;
  std::optional<size_t> after;
};
// Pairs up the longest common subsequence. Between two pairs, what went precedes what came.
std::vector<Aligned> align(std::span<const std::string_view> before,
                           std::span<const std::string_view> after);

struct DiffLine : OutlineLine {
  enum class Mark : char { kept = ' ', removed = '-', added = '+' };
  Mark mark;
};
// The outlines of two trees, merged. A subtree that they share is folded to its first line.
std::vector<DiffLine> diff(const Tree& before, const Tree& after);

}  // namespace graft
