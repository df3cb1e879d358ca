#pragma once

#include "graft/rules/module.h"

namespace graft::digests {

void define_aes(Module& module);

}  // namespace graft::digests
