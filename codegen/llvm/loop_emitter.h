#pragma once

#include <llvm/IR/Module.h>

#include <span>

#include "graft/codegen/llvm/kernel_library.h"
#include "graft/codegen/routine.h"
#include "graft/runtime/loops/input_form.h"

namespace graft::codegen {

// Adds a LoopEntry to the module. Its kernels are called, and not yet inlined.
llvm::Function* emit_loop(const Routine& loop, std::span<const InputForm> forms,
                          llvm::Module& module, KernelImports& kernels);

}  // namespace graft::codegen
