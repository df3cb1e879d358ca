#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

namespace graft::codegen {

// The few passes that a loop of inlined kernels needs. A full pipeline takes several times as long,
// for code that is no faster.
void optimize(llvm::Function& function, llvm::TargetMachine& machine);

}  // namespace graft::codegen
