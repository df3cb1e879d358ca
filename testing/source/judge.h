#pragma once

// Runs a query on the source and on its full scan, and compares the answers.

#include "graft/testing/source/query.h"
#include "graft/testing/source/subject.h"

namespace graft::test {

struct Verdict {
  // False if it fails on the full scan, as by an overflow. Pushdown may remove an error.
  bool ran = false;
  Fault fault{};
};
Verdict judge(const Subject& subject, const Query& query);

// For a query with a fault: the smallest that still has one, the fault, and its plan.
std::string report(const Subject& subject, Query query, std::string fault);

}  // namespace graft::test
