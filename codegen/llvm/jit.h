#pragma once

#include <span>
#include <string>

#include "graft/codegen/routine.h"
#include "graft/runtime/loops/compiler.h"

namespace graft::codegen {

// For this machine's processor. Calls from several threads take turns.
MachineCode compile_routine(const Routine& routine, std::span<const InputForm> forms);
std::string optimized_ir(const Routine& routine, std::span<const InputForm> forms);

}  // namespace graft::codegen
