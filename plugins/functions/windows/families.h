#pragma once

#include "graft/rules/module.h"

namespace graft::functions {

void define_ranking(Module& module);
void define_offsets(Module& module);

}  // namespace graft::functions
