#pragma once

#include <memory>
#include <vector>

#include "graft/codegen/routine.h"
#include "graft/runtime/loops/compiler.h"

namespace graft::codegen {

// A loop's routine, and what the routine refers to by number.
struct Lowering {
  Routine routine;
  Exprs inputs;
  std::vector<const void*> prepared;
  std::vector<std::shared_ptr<const Kernel>> kernels;  // they own what is prepared
};

// Asks the codegen phase for the code of each expression.
Lowering lower_loop(const LoopSpec& spec, Context& context);

}  // namespace graft::codegen
