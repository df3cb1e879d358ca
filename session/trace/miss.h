#pragma once

#include <cstddef>
#include <string>

#include "graft/trees/cases.h"

namespace graft {

// Why one case did not fire at one node.
struct Miss {
  // From the furthest miss to the nearest.
  enum class Cause : uint8_t { pattern, guard, declined, out_of_reach, too_late, preempted };

  Cause cause;
  size_t parts_matched = 0;  // of the pattern
  Case::Source source;
  std::string pattern;
  std::string node;
  std::string reason;
};
std::string_view to_string(Miss::Cause cause);

// An expression, or the first line of a plan.
std::string headline(const Tree& tree);

// Matches the pattern step by step, and asks the guard. If both agree, the body must have declined.
Miss examine(const Case& which, const Tree& node, Context& context);

}  // namespace graft
