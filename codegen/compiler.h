#pragma once

#include <memory>

#include "graft/runtime/loops/compiler.h"

namespace graft::codegen {

// All sessions share one cache of machine code.
std::shared_ptr<LoopCompiler> llvm_compiler();

}  // namespace graft::codegen
