#pragma once

// Says how far a pattern gets at a node, and what stops it.

#include <string>
#include <string_view>
#include <vector>

#include "graft/trees/pattern_info.h"
#include "graft/trees/tree.h"

namespace graft {

// A value or a subtree inside the tree that was matched.
struct Subject {
  const FieldType* type = nullptr;
  const void* address = nullptr;
};

struct Binding {
  std::string_view name;
  Subject subject;
};

// It points into the pattern and into the handle that was matched.
struct PatternOutcome {
  // Of the way through the alternatives and list elements that came furthest:
  size_t parts_matched = 0;             // kinds, values and predicates; wildcards do not count
  const PatternInfo* failed = nullptr;  // null if the whole pattern matches
  std::string path{};                   // to that part: "child.condition"
  Subject found{};                      // what is there
  Subject earlier{};                    // if `failed` repeats a capture: what that is bound to

  // The captures of each way in which it matches, up to a few.
  std::vector<std::vector<Binding>> matches{};
};

// Runs the pattern's that() tests. `tree` must be of the pattern's tree type.
PatternOutcome try_pattern(const PatternInfo& pattern, const Tree& tree);

}  // namespace graft
