#include <fmt/format.h>

#include <atomic>
#include <thread>

#include "graft/tests/frames/testing.h"

namespace graft {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The numbers from `first` on, in partitions of 20,000.
struct Numbers final : Relation {
  static constexpr size_t partition_rows = 20'000;

  struct Reader final : Scanner {
    Reader(const Numbers& table, size_t width) : table(table), width(width) {}
    size_t partitions() const override { return table.size; }
    void read(size_t partition, Emit emit) const override {
      if (++table.reads == table.change_at_read) ++table.first;
      for (size_t start = 0; start < partition_rows; start += 4000) {
        auto column = new_column(TypeId::bigint, 4000);
        auto* slots = column->allocate_data<int64_t>(4000);
        std::iota(slots, slots + 4000, table.first + partition * partition_rows + start);
        if (!emit({std::vector<Column>(width, column), 4000})) return;
      }
    }
    const Numbers& table;
    size_t width;
  };

  explicit Numbers(size_t partitions) : size(partitions) {}
  const Schema& schema() const override { return columns; }
  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    return std::make_unique<Reader>(*this, request.columns.size());
  }
  std::optional<uint64_t> version(Context&) const override {
    return has_version ? std::optional<uint64_t>(first) : std::nullopt;
  }

  Schema columns{{"id", TypeId::bigint, false}};
  size_t size;
  bool has_version = true;
  size_t change_at_read = 0;
  mutable std::atomic<int64_t> first = 0;
  mutable std::atomic<size_t> reads = 0;
};

CacheUsage usage_of(const DataFrame& frame) { return frame.cache_usage().value_or(CacheUsage{}); }

class Caching : public Frames {
 protected:
  Caching() { session.register_table("numbers", source); }

  // Partitions of the source that it takes to run the frame.
  size_t reads(const DataFrame& frame) {
    const size_t before = source->reads;
    frame.count();
    return source->reads - before;
  }

  std::shared_ptr<Numbers> source = std::make_shared<Numbers>(2);
  DataFrame numbers = session.frame(source);
  DataFrame even = numbers.where(col("id") % 2 == 0);
};

TEST_F(Caching, IsFilledOnceByItsFirstUse) {
  EXPECT_FALSE(even.is_cached());
  EXPECT_TRUE(even.cache().is_cached());
  EXPECT_FALSE(numbers.is_cached());
  EXPECT_EQ(source->reads, 0U);
  EXPECT_EQ(reads(even), 2U);
  EXPECT_EQ(reads(even), 0U);
  EXPECT_EQ(usage_of(even).rows, 20'000U);
  EXPECT_FALSE(even.uncache().is_cached());
  EXPECT_EQ(reads(even), 2U);
}

TEST_F(Caching, ServesEarlierFramesAndSql) {
  const auto grouped = even.group_by(col("id") % 3).count();
  const auto joined = staff.join(even, staff["id"] == even["id"]);
  even.create_view("even");
  even.cache().count();
  for (const DataFrame& query :
       {grouped, joined, even.join(even.as("other"), {"id"}), session.table("even"),
        session.frame("SELECT max(n) FROM (SELECT id n FROM numbers WHERE id % 2 = 0)"),
        session.frame("SELECT (SELECT count(*) FROM numbers WHERE 0 = id % 2)")}) {
    EXPECT_EQ(reads(query), 0U) << query.explain();
  }
  EXPECT_EQ(joined.count(), 2U);
  EXPECT_EQ(reads(session.frame("FROM numbers WHERE id % 2 = 1")), 2U);
}

TEST_F(Caching, IsTheSameAsCacheTable) {
  session.sql("CACHE TABLE even AS SELECT * FROM numbers WHERE id % 2 = 0");
  EXPECT_TRUE(even.is_cached());
  EXPECT_EQ(reads(even), 0U);
  even.uncache();
  EXPECT_EQ(reads(session.table("even")), 2U);
  even.cache();
  session.sql("UNCACHE TABLE even");
  EXPECT_FALSE(even.is_cached());
  even.cache();
  session.sql("CLEAR CACHE");
  EXPECT_FALSE(even.is_cached());
}

TEST_F(Caching, OneCacheInsideAnotherComesAndGoes) {
  const auto small = even.where(col("id") < 10);
  const auto alike = session.frame("FROM (FROM numbers WHERE id % 2 = 0) WHERE id < 10");
  small.cache().count();
  even.cache();
  EXPECT_EQ(reads(alike), 0U);
  small.uncache().cache().count();
  even.uncache();
  EXPECT_EQ(reads(alike), 0U);
  EXPECT_EQ(reads(small), 0U);
  EXPECT_EQ(alike.count(), 5U);
}

TEST_F(Caching, AFrameOutlivesTheCacheThatItRead) {
  session.sql("CACHE TABLE numbers");
  const auto top = session.table("numbers").agg(fn::max("id"));
  source->first = 1;
  EXPECT_THAT(lines(top), ElementsAre("39999"));
  session.sql("UNCACHE TABLE numbers");
  EXPECT_THAT(lines(top), ElementsAre("40000"));
}

TEST_F(Caching, AWriteDropsIt) {
  session.sql("CREATE TABLE t AS SELECT 1 AS a");
  const auto total = session.table("t").agg(fn::sum("a")).cache();
  EXPECT_THAT(lines(total), ElementsAre("1"));
  session.sql("INSERT INTO t VALUES (2)");
  EXPECT_FALSE(total.is_cached());
  EXPECT_THAT(lines(total), ElementsAre("3"));

  const std::string path = ::testing::TempDir() + fmt::format("graft_cache_{}", getpid());
  session.range(2).write().json(path);
  const auto saved = session.read().json(path).cache();
  EXPECT_EQ(saved.count(), 2U);
  session.range(3).write().mode(SaveMode::append).json(path);
  EXPECT_EQ(saved.count(), 5U);
  std::filesystem::remove_all(path);
}

TEST_F(Caching, RandomValuesAndTheClockStayWithTheirFrame) {
  for (const auto* text : {"SELECT id, rand() AS r FROM range(3)", "SELECT 0 AS id, now() AS r"}) {
    const auto frame = session.frame(text);
    const auto earlier = frame.where(col("id") >= 0);
    frame.create_view("v");
    const Lines rows = lines(frame.cache());
    EXPECT_EQ(lines(earlier), rows);
    EXPECT_EQ(lines(session.sql("FROM v")), rows);
    EXPECT_TRUE(usage_of(frame).pinned);
    EXPECT_NE(lines(session.frame(text)), rows);
    // A frame keeps its seed, but not its time.
    EXPECT_EQ(lines(frame.uncache()) == rows, frame.schema()[1].type.is(TypeId::float64));
  }
}

TEST_F(Caching, IsFoundAmidManyAddedColumns) {
  std::vector<DataFrame> chain{numbers};
  for (int i = 0; i < 60; ++i) {
    chain.push_back(chain.back().with_column(fmt::format("c{}", i % 40), col("id") + i));
  }
  const auto joined = staff.join(chain[60], {"id"});
  const Lines expected = sorted(joined);
  for (const size_t step : {10, 32, 33, 45}) {
    chain[step].cache().count();
    EXPECT_EQ(reads(chain[60]), 0U) << step;
    EXPECT_EQ(reads(joined), 0U) << step;
    EXPECT_EQ(sorted(joined), expected) << step;
    chain[step].uncache();
  }
}

TEST_F(Caching, KeepsRepeatedAndHiddenColumns) {
  for (const DataFrame& frame : {staff.select("id", "id"), staff.join(depts, {"dept"})}) {
    const Lines rows = sorted(frame);
    EXPECT_EQ(sorted(frame.cache()), rows);
    EXPECT_EQ(usage_of(frame).rows, rows.size());
  }
}

class Eviction : public ::testing::Test {
 protected:
  // 16 bytes a row that no encoding shrinks: a partition takes 0.35 MiB.
  DataFrame wide(const std::shared_ptr<Numbers>& source) {
    return session.frame(source).select("id", (col("id") * 0.5).as("a"), (col("id") * 1.5).as("b"));
  }
  // Holds that many MiB for a moment.
  std::string press(int64_t mebibytes) {
    return failure([&] { session.range(mebibytes << 17).select(col("id") + 1).collect(); });
  }
  static Lines summary(const DataFrame& frame) {
    return lines(frame.agg(fn::count("*"), fn::min("id"), fn::sum("id"), fn::max("b")));
  }

  Session session{{.threads = 2, .memory_limit = 32 << 20}};
  std::shared_ptr<Numbers> fitting = std::make_shared<Numbers>(20);
  std::shared_ptr<Numbers> large = std::make_shared<Numbers>(150);
};

TEST_F(Eviction, ATableLargerThanTheLimitIsCachedInPart) {
  const auto frame = wide(large);
  const Lines expected = summary(frame);
  EXPECT_EQ(summary(frame.cache()), expected);
  const CacheUsage usage = usage_of(frame);
  EXPECT_GT(usage.partitions_in_memory, 30U);
  EXPECT_GT(usage.partitions_evicted, 30U);

  large->reads = 0;
  EXPECT_EQ(summary(frame), expected);
  EXPECT_EQ(large->reads.exchange(0), usage.partitions_evicted);
  EXPECT_EQ(frame.where(col("id") == 2'999'999).count(), 1U);
  EXPECT_LE(large->reads, 1U);  // which partitions stay depends on the threads
  EXPECT_THAT(lines(frame.select("id").limit(2)), ElementsAre("0", "1"));
}

TEST_F(Eviction, AQueryEvictsAndTheRowsComeBack) {
  const auto frame = wide(fitting).cache();
  const Lines expected = summary(frame);
  EXPECT_EQ(press(28), "no error");
  EXPECT_GT(usage_of(frame).partitions_evicted, 0U);
  EXPECT_EQ(summary(frame), expected);
  EXPECT_EQ(usage_of(frame).partitions_evicted, 0U);
  EXPECT_EQ(press(27), "no error");
  EXPECT_GT(usage_of(frame).partitions_in_memory, 0U);
  EXPECT_EQ(summary(frame), expected);
}

TEST_F(Eviction, WhatWouldNotRepeatIsPinned) {
  const auto unversioned = std::make_shared<Numbers>(20);
  unversioned->has_version = false;
  const auto impure =
      session.register_function("impure", [](int64_t x) { return x; }, Purity::impure);
  const auto rows = wide(fitting);
  for (const DataFrame& frame :
       {wide(unversioned), rows.with_column("b", fn::rand()), rows.with_column("id", impure("id")),
        rows.with_column("now", fn::current_timestamp()), rows.limit(399'000),
        rows.group_by("id").agg(fn::sum("a").as("a"), fn::sum("b").as("b"))}) {
    EXPECT_GT(frame.cache().count(), 0U);
    EXPECT_TRUE(usage_of(frame).pinned);
    EXPECT_EQ(press(28), "MEMORY_LIMIT_EXCEEDED");
    EXPECT_EQ(usage_of(frame).partitions_evicted, 0U);
    frame.uncache();
    EXPECT_EQ(press(28), "no error");
  }
}

TEST_F(Eviction, AChangedSourcePinsWhatIsThere) {
  const auto frame = wide(fitting).cache();
  const Lines expected = summary(frame);
  fitting->first = 1;
  EXPECT_EQ(press(28), "MEMORY_LIMIT_EXCEEDED");
  EXPECT_EQ(summary(frame), expected);
}

TEST_F(Eviction, OldAndNewRowsNeverMix) {
  const auto frame = wide(large).cache();
  frame.count();
  large->first = 1;
  EXPECT_THAT(summary(frame)[0], HasSubstr("3000000,1,4500001500000,"));
  large->change_at_read = large->reads + 5;
  EXPECT_EQ(failure([&] { summary(frame); }), "CACHE_SOURCE_CHANGED");
  EXPECT_THAT(summary(frame)[0], HasSubstr("3000000,2,4500004500000,"));
}

TEST_F(Eviction, AJoinGoesAsAWhole) {
  const auto frame =
      wide(fitting).cross_join(session.range(2).select(col("id").as("side"))).cache();
  const Lines expected = summary(frame);
  EXPECT_EQ(press(28), "no error");
  EXPECT_EQ(usage_of(frame).bytes, 0U);
  EXPECT_EQ(summary(frame), expected);
  EXPECT_GT(usage_of(frame).bytes, 0U);
}

TEST_F(Eviction, ThreadsScanWhileOthersEvict) {
  const auto frame = wide(large).cache();
  const Lines expected = summary(frame);
  const std::jthread other([&] {
    for (int i = 0; i < 5; ++i) EXPECT_EQ(press(18), "no error");
  });
  for (int i = 0; i < 3; ++i) EXPECT_EQ(summary(frame), expected);
}

}  // namespace
}  // namespace graft
