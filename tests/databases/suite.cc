// pushdown_test.py runs this, once it has a database to read.

#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "graft/session/frame/reader.h"
#include "graft/session/frame/writer.h"
#include "graft/testing/source_suite.h"

GRAFT_SOURCE_SUITE(Jdbc) {
  const char* statement = std::getenv("VIEW_STATEMENT");
  ASSERT_NE(statement, nullptr);
  session.sql(statement);
}

// SQL has no way to ask for this mode.
TEST(Jdbc, IgnoreWritesOnlyATableThatIsMissing) {
  const std::string path = fmt::format("{}/graft-ignore-{}.db", testing::TempDir(), getpid());
  graft::Session session;
  for (const int rows : {2, 5}) {
    session.sql(fmt::format("CREATE OR REPLACE TEMPORARY VIEW v AS FROM range({})", rows));
    auto writer = graft::DataFrameWriter(session.table("v")).mode(graft::SaveMode::ignore);
    writer.format("sqlite").option("dbtable", "t").save(path);
  }
  EXPECT_EQ(session.read().format("sqlite").load(path).count(), 2U);
  std::filesystem::remove(path);
}
