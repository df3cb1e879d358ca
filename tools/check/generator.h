#pragma once

#include "graft/tools/check/steering.h"
#include "graft/tools/check/trial.h"

namespace graft::check {

// A query and its tables. It is likely to hold what one of the steering's patterns matches, and
// with an empty Steering it is any query.
Trial generate(const Steering& steering, Random& random);

// A trial like this one: with other rows, or with one part of the query changed.
Trial mutate(Trial trial, const Steering& steering, Random& random);

}  // namespace graft::check
