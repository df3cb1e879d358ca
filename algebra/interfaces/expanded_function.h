#pragma once

#include "graft/rules/module.h"

namespace graft {

// The name of a function that an analysis rule expands, as `nvl` becomes a Coalesce. A module
// provides one so that SHOW FUNCTIONS lists the name.
struct ExpandedFunction : Extension {
  static constexpr auto category = "expanded function";
};

}  // namespace graft
