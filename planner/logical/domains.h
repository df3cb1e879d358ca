#pragma once

// A correlated subquery's domain is the distinct values of the outer columns that it reads.

#include "graft/algebra/algebra.h"

namespace graft::optimizer {

// What to copy for the domain of `columns`. It has values that `plan` lacks only where a copy of
// `plan` could give other rows than the original, or would be too large.
Plan domain_source(Plan plan, const ColumnSet& columns);

Error unsupported_subquery(std::string_view subclass, const std::string& message,
                           const Plan& where);

}  // namespace graft::optimizer
