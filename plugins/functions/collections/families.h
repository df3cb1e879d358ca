#pragma once

// More families of the function library, on arrays and maps. The last two are in lambdas/.

#include "graft/rules/module.h"

namespace graft::functions {

void define_arrays(Module& module);
void define_sets(Module& module);
void define_sequence(Module& module);
void define_maps(Module& module);
void define_mapping(Module& module);
void define_stepping(Module& module);

}  // namespace graft::functions
