#include <memory>

#include "graft/algebra/interfaces/phases.h"
#include "graft/codegen/compiler.h"
#include "graft/codegen/lowering/rules.h"
#include "graft/rules/module.h"

GRAFT_PLUGIN(module) {
  using namespace graft;
  using namespace graft::codegen;

  module.phase(phases::codegen, {{"Lowering",
                                  Strategy::on_demand,
                                  {LowerLiterals(), LowerNullTests(), LowerConnectives(), LowerIn(),
                                   LowerChoices(), LowerFunctions()}}});
  module.provide("llvm", llvm_compiler());
}
