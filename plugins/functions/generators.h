#pragma once

#include "graft/rules/module.h"

namespace graft::functions {

void define_generators(Module& module);

}  // namespace graft::functions
