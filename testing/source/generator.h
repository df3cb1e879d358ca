#pragma once

#include "graft/testing/source/query.h"
#include "graft/testing/source/subject.h"
#include "graft/testing/source_suite.h"

namespace graft::test {

// None if the table has no column to which the aspect applies.
std::vector<Query> queries_for(const Subject& subject, Aspect aspect, uint64_t seed);

}  // namespace graft::test
