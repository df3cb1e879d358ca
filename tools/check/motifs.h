#pragma once

// Shapes that whole-plan rules look for, which no pattern shows and chance seldom makes.

#include <absl/functional/function_ref.h>

#include "graft/tools/check/expressions.h"

namespace graft::check {

// A query with a repeated part, a join on a key, the top rows of each partition, or the like.
// `input` gives any relation of that depth.
Term motif(Expressions& expressions, Random& random, absl::FunctionRef<Term(int depth)> input);

// Makes the lowest condition of the query keep from the others the rows on which they would fail.
void plant_guard(Term& query, Expressions& expressions, Random& random);

}  // namespace graft::check
