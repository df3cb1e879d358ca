#pragma once

#include "graft/rules/module.h"

namespace graft::regex {

void define_searches(Module& module);
void define_urls(Module& module);
void define_sentences(Module& module);

}  // namespace graft::regex
