#pragma once

// The checks that call a relation's scan directly, for what no query is sure to ask of it.

#include "graft/testing/source/subject.h"

namespace graft::test {

// Any of the columns, in any order.
Fault column_fault(const Subject& subject, uint64_t seed);
// No batch follows one that was refused, and the next scan is whole.
Fault early_stop_fault(const Subject& subject);
// Several threads read each of two scans at once.
Fault partition_fault(const Subject& subject);

}  // namespace graft::test
