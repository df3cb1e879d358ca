#pragma once

// What reading and writing files have in common.

#include <string>

#include "graft/algebra/data/type.h"
#include "graft/algebra/interfaces/options.h"

namespace graft::csv {

// Empty for UTF-8.
std::string encoding_in(const Options& options);
// A full stop, a comma, or 0 if it is not given.
char decimal_separator_in(const Options& options);

// Throws for a column that CSV cannot hold.
void check_column_types(const Schema& schema, bool writes);

}  // namespace graft::csv
