#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "graft/trees/tree.h"

namespace graft {

// One line of what outline() prints.
struct OutlineLine {
  Tree node;
  std::optional<size_t> parent;  // the index of its line
  bool nested = false;           // it hangs from its parent as a subquery does
  bool folded = false;           // there are lines under it, which were left out
  std::string margin;
  std::string text;
};

// Parents come first. The lines under a node for which `open` is false are left out.
std::vector<OutlineLine> outline_lines(const Tree& tree, absl::FunctionRef<bool(const Tree&)> open);
std::vector<OutlineLine> outline_lines(const Tree& tree);

}  // namespace graft
