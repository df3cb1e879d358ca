#pragma once

#include <string>
#include <string_view>

#include "graft/session/trace/report.h"

namespace graft::viewer {

// One page that needs nothing else: it draws `plan`, which may be absent after an error, and steps
// through the report's trace.
std::string to_html(std::string_view title, const Tree& plan, const Report& report);

// The plan as a Graphviz graph, with the report's measurements.
std::string to_dot(const Tree& plan, const Report& report);

}  // namespace graft::viewer
