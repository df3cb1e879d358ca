#include "graft/codegen/llvm/optimize.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>

namespace graft::codegen {

void optimize(llvm::Function& function, llvm::TargetMachine& machine) {
  llvm::FunctionAnalysisManager analyses;
  llvm::ModuleAnalysisManager module_analyses;
  analyses.registerPass([] { return llvm::AAManager(); });
  analyses.registerPass([&] { return llvm::ModuleAnalysisManagerFunctionProxy(module_analyses); });
  llvm::PassBuilder(&machine).registerFunctionAnalyses(analyses);

  // The first round drops the paths that constants rule out, so InstCombine has less to look at.
  llvm::FunctionPassManager passes;
  passes.addPass(llvm::SimplifyCFGPass());
  passes.addPass(llvm::SROAPass(llvm::SROAOptions::ModifyCFG));
  passes.addPass(llvm::EarlyCSEPass());
  passes.addPass(llvm::SimplifyCFGPass());
  passes.addPass(llvm::InstCombinePass());
  passes.addPass(llvm::SimplifyCFGPass());
  passes.addPass(llvm::EarlyCSEPass());
  passes.addPass(llvm::InstCombinePass());
  passes.addPass(llvm::SimplifyCFGPass());
  passes.run(function, analyses);
}

}  // namespace graft::codegen
