#pragma once

#include "graft/rules/module.h"

namespace graft::json {

void define_json_tuple(Module& module);

}  // namespace graft::json
