#pragma once

#include "graft/rules/rule.h"

namespace graft {

Rule RunHint();

}  // namespace graft
