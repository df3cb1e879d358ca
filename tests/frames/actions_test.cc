#include <future>
#include <sstream>
#include <thread>

#include "graft/tests/frames/testing.h"

namespace graft {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr int64_t endless = int64_t{1} << 50;

TEST_F(Frames, Shows) {
  std::ostringstream out;
  depts.show(out, 2);
  EXPECT_EQ(out.str(), R"(+------+-------+
| dept | name  |
+------+-------+
|   10 | Sales |
|   20 | Tools |
+------+-------+
only showing top 2 rows
)");
}

TEST_F(Frames, AViewIsOptimizedWithTheSqlThatReadsIt) {
  session.range(100).with_column("unused", fn::md5(col("id").cast("string"))).create_view("v");
  const auto both =
      session.frame("SELECT a.id FROM v a JOIN v b ON a.id = b.id + 1 WHERE b.id < 2");
  EXPECT_EQ(sorted(both), (Lines{"1", "2"}));
  EXPECT_THAT(both.explain(), Not(HasSubstr("md5")));

  staff.where("id > 2").create_view("staff");
  EXPECT_EQ(session.table("staff").count(), 2);
  EXPECT_EQ(staff.count(), 4);
}

TEST_F(Frames, AnActionReadsTablesAndTheClockAsTheyAreThen) {
  session.sql("CREATE TABLE t (a INT)");
  const auto rows = session.table("t");
  session.sql("INSERT INTO t VALUES (1), (2)");
  EXPECT_EQ(rows.count(), 2);
  session.sql("DROP TABLE t");
  EXPECT_EQ(failure([&] { rows.count(); }), "TABLE_OR_VIEW_NOT_FOUND");
  session.sql("CREATE VIEW t AS SELECT 1 a");
  EXPECT_EQ(failure([&] { rows.count(); }), "INCOMPATIBLE_TABLE_CHANGE_AFTER_ANALYSIS");

  const auto now = session.range(1).select(fn::current_timestamp());
  const Lines first = lines(now);
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  EXPECT_NE(lines(now), first);
}

TEST_F(Frames, AFrameOfACachedViewOutlivesTheCache) {
  session.sql("CREATE TABLE t AS SELECT 1 a");
  session.sql("CREATE VIEW v AS SELECT a + 1 b FROM t");
  session.sql("CACHE TABLE v");
  const auto rows = session.table("v");
  session.sql("INSERT INTO t VALUES (2)");
  EXPECT_EQ(sorted(rows), (Lines{"2", "3"}));
}

TEST_F(Frames, StreamsInOrder) {
  int64_t expected = 0;
  for (const Batch& batch : session.range(3'000'000).where(col("id") % 2 == 0).stream()) {
    const Column ids = flatten(batch.columns[0]);
    ASSERT_EQ(ids->slots<int64_t>()[0], expected);
    expected += 2 * static_cast<int64_t>(batch.size);
  }
  EXPECT_EQ(expected, 3'000'000);
}

TEST_F(Frames, APausedStreamHoldsNothingUp) {
  BatchStream stream = session.range(endless).stream();
  EXPECT_TRUE(stream.next());
  EXPECT_EQ(session.range(1'000'000).where("id % 2 = 0").count(), 500'000);
}

TEST_F(Frames, AStreamThrowsWhatItsQueryDoes) {
  BatchStream stream = session.range(5).select(1 / col("id")).stream();
  EXPECT_EQ(failure([&] { stream.next(); }), "DIVIDE_BY_ZERO");
}

TEST_F(Frames, CancelsOneQueryAndNoOther) {
  std::stop_source stop;
  auto cancelled = std::async(std::launch::async, [&] {
    const CancelScope scope(stop.get_token());
    return failure([&] { session.range(endless).agg(fn::max("id")).collect(); });
  });
  BatchStream other = session.range(5'000'000).stream();
  stop.request_stop();
  EXPECT_EQ(cancelled.get(), "QUERY_CANCELLED");
  size_t rows = 0;
  for (const Batch& batch : other) rows += batch.size;
  EXPECT_EQ(rows, 5'000'000);
}

TEST_F(Frames, CancelsWithinOneObjectsRange) {
  std::stop_source stop;
  const CancelScope scope(stop.get_token());
  const auto many = session.range(1).as<int64_t>().flat_map([&](int64_t first) {
    stop.request_stop();
    return std::views::iota(first, endless);
  });
  EXPECT_EQ(failure([&] { many.frame().count(); }), "QUERY_CANCELLED");
}

TEST_F(Frames, ThreadsShareASessionAndItsFrames) {
  const auto numbers = session.range(50'000);
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      const std::string name = fmt::format("v{}", t);
      for (int i = 1; i <= 10; ++i) {
        numbers.where(numbers["id"] < i * 1000 + t).create_view(name);
        EXPECT_EQ(session.table(name).join(numbers, "id").count(), i * 1000 + t);
      }
    });
  }
}

TEST(Frame, OutlivesItsSession) { EXPECT_EQ(Session().range(3).count(), 3); }

}  // namespace
}  // namespace graft
