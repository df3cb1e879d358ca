#pragma once

#include "graft/rules/rule.h"

namespace graft {

Rule RunRankLimit();

}  // namespace graft
