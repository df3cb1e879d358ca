// pushdown_test.py runs this, once it has a database to read.

#include <cstdlib>

#include "graft/testing/source_suite.h"

GRAFT_SOURCE_SUITE(Jdbc) {
  const char* statement = std::getenv("VIEW_STATEMENT");
  ASSERT_NE(statement, nullptr);
  session.sql(statement);
}
