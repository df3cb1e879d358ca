#pragma once

#include <string>
#include <vector>

#include "graft/rules/registry.h"

namespace graft {

// Throws if one of the names is a mandatory rule's, or no rule's. A Java class name is let through,
// so that a configuration written for Spark still loads.
void check_excluded_rules(const std::vector<std::string>& names, const Registry& registry);

}  // namespace graft
