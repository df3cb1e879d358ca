#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "graft/algebra/expressions/call.h"

namespace graft {

// The built-in functions that draw at random take their seed, if any, after the other arguments.
// Absent for any other function.
inline std::optional<size_t> seed_position(const CallNode& call) {
  const std::string& name = call.function.name;
  if (name == "rand" || name == "random" || name == "randn" || name == "uuid") return 0;
  if (name == "randstr" || name == "shuffle") return 1;
  return name == "uniform" ? std::optional<size_t>(2) : std::nullopt;
}

}  // namespace graft
