#pragma once

#include "graft/testing/source/subject.h"

namespace graft::test {

// A scan with a running filter gives every row that it wants, and no row that the table lacks.
Fault running_filter_fault(const Subject& subject, uint64_t seed);

}  // namespace graft::test
