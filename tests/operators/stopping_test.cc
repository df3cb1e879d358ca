// Queries that must end early: cancelled, out of memory, or with all the rows that they need.

#include "graft/session/session.h"
#include "graft/tests/session/testing.h"

namespace graft {
namespace {

TEST(Stopping, TheMemoryLimitGivesAnErrorAndTheMemoryBack) {
  Session session({.threads = 3, .memory_limit = 16 << 20});
  for (const char* query : {
           "SELECT id * 3, count(*) FROM range(100000000) GROUP BY 1 HAVING count(*) > 1",
           "SELECT id FROM range(100000000) ORDER BY id % 1000, id",
           "SELECT count(*) FROM range(100000000) a JOIN range(100000000) b ON a.id * 3 = b.id * 5",
           "SELECT id * 2 FROM range(100000000) OFFSET 1",
       }) {
    EXPECT_THAT([&] { session.sql(query); }, fails_with("MEMORY_LIMIT_EXCEEDED")) << query;
    EXPECT_EQ(session.sql("SELECT id FROM range(50000) ORDER BY -id").row_count(), 50000);
  }
}

TEST(Stopping, ATopNHoldsFewRows) {
  Session session({.threads = 3, .memory_limit = 16 << 20});
  EXPECT_EQ(session.sql("SELECT id FROM range(2000000) ORDER BY -id LIMIT 1").rows()[0][0],
            Value(int64_t{1999999}));
}

TEST(Stopping, CancellingReachesEveryOperator) {
  for (const char* query : {
           "SELECT n FROM t ORDER BY n",
           "SELECT n, count(*) FROM t GROUP BY n",
           "SELECT sum(n) FROM t",
           "SELECT count(*) FROM t a FULL JOIN t b ON a.n = b.n",
           "SELECT n FROM t UNION ALL SELECT n FROM t",
       }) {
    Session session({.threads = 3});
    size_t rows = 0;
    session.register_table("t", std::make_shared<Sevens>(1000, [&] {
                             if (++rows == 10) session.cancel();
                           }));
    EXPECT_THAT([&] { session.sql(query); }, fails_with("QUERY_CANCELLED")) << query;
    EXPECT_EQ(rows, 10) << query;
  }
}

TEST(Stopping, ALimitStopsItsSource) {
  Session session;
  size_t rows = 0;
  session.register_table("t", std::make_shared<Sevens>(1000, [&] { ++rows; }));
  EXPECT_EQ(session.sql("SELECT n FROM t LIMIT 5 OFFSET 2").row_count(), 5);
  EXPECT_EQ(rows, 7);
}

}  // namespace
}  // namespace graft
