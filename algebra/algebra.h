#pragma once

// All that a rule on expressions or logical plans needs.

#include <fmt/format.h>

#include <algorithm>

#include "graft/algebra/data/column.h"
#include "graft/algebra/expressions/attribute.h"
#include "graft/algebra/expressions/call.h"
#include "graft/algebra/expressions/operators.h"
#include "graft/algebra/expressions/subquery.h"
#include "graft/algebra/expressions/utilities.h"
#include "graft/algebra/plans/logical.h"
#include "graft/rules/module.h"
#include "graft/trees/error.h"
#include "graft/trees/walk.h"
