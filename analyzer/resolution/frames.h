#pragma once

#include "graft/algebra/expressions/unresolved_window.h"

namespace graft::analyzer {

// As the fields of a WindowCall.
struct Frame {
  FrameUnit unit = FrameUnit::rows;
  Expr start{};
  Expr end{};
};

// Checks and coerces the bounds of a resolved spec that has a frame. The edges may copy its sort
// key, which must be reusable().
Frame resolve_frame(const WindowSpecNode& spec, Context& context);

}  // namespace graft::analyzer
