#pragma once

#include <string>
#include <vector>

#include "graft/algebra/plans/physical.h"

namespace graft {

// For EXPLAIN. With one in the context, the loops of a QueryRun say how they would be compiled.
struct LoopReport {
  struct Entry {
    Physical plan;
    Exprs interpreted;  // what stays in the interpreter, even under graft.codegen=always
    std::string code;   // for plain columns; empty unless `wants_code`
  };

  bool wants_code = false;
  Physical preparing{};
  std::vector<Entry> entries{};
};

}  // namespace graft
