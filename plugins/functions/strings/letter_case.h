#pragma once

#include <string_view>

#include "graft/algebra/data/memory.h"

namespace graft::functions {

StringRef change_unicode_case(std::string_view text, bool upper, Arena& arena);

}  // namespace graft::functions
