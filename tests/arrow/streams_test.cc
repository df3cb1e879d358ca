// Laziness, failures and lifetimes.

// Graft declares the interface first here, and Arrow does in the other test.
#include "graft/session/arrow/arrow.h"

#include "graft/tests/arrow/testing.h"

namespace graft::test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

// A producer of the column `n`, which counts from 0, written against the bare interface. It counts
// what has not been released, and a second release would take that below zero.
struct Counter {
  int64_t batches = 3;
  int64_t batch_rows = 10;
  int64_t fails_at = -1;
  const char* format = "l";
  bool fails_schema = false;
  std::atomic<int> open_streams = 0;
  std::atomic<int> open_schemas = 0;
  std::atomic<int> open_batches = 0;
  std::atomic<int> most_open_batches = 0;
  std::atomic<int> given = 0;

  struct Stream {
    Counter& counter;
    int64_t next = 0;
  };
  struct Schema {
    Counter& counter;
    ArrowSchema column;
    ArrowSchema* children = &column;
  };
  struct Batch {
    Counter& counter;
    std::vector<int64_t> values;
    const void* buffers[2] = {nullptr, values.data()};
    ArrowArray column{.length = std::ssize(values), .n_buffers = 2, .buffers = buffers};
    ArrowArray* children = &column;
  };

  template <class State, auto count, class T>
  static void release(T* self) {
    const std::unique_ptr<State> state(static_cast<State*>(self->private_data));
    --(state->counter.*count);
    self->release = nullptr;
  }

  static int get_schema(ArrowArrayStream* self, ArrowSchema* out) {
    Counter& counter = static_cast<Stream*>(self->private_data)->counter;
    if (counter.fails_schema) return EIO;
    ++counter.open_schemas;
    auto* state = new Schema{counter, {.format = counter.format, .name = "n"}};
    *out = {.format = "+s",
            .n_children = 1,
            .children = &state->children,
            .release = release<Schema, &Counter::open_schemas>,
            .private_data = state};
    return 0;
  }

  static int get_next(ArrowArrayStream* self, ArrowArray* out) {
    auto& [counter, next] = *static_cast<Stream*>(self->private_data);
    EXPECT_LE(next, counter.fails_at < 0 ? counter.batches : counter.fails_at)
        << "read past its end";
    const int64_t number = next++;
    if (number == counter.fails_at) return EIO;
    *out = {};
    if (number >= counter.batches) return 0;
    ++counter.given;
    counter.most_open_batches = std::max<int>(counter.most_open_batches, ++counter.open_batches);
    auto* state = new Batch{counter, std::vector<int64_t>(counter.batch_rows)};
    std::iota(state->values.begin(), state->values.end(), number * counter.batch_rows);
    *out = {.length = counter.batch_rows,
            .n_buffers = 1,
            .n_children = 1,
            .buffers = state->buffers,
            .children = &state->children,
            .release = release<Batch, &Counter::open_batches>,
            .private_data = state};
    return 0;
  }

  ArrowArrayStream open() {
    ++open_streams;
    return {get_schema, get_next, [](ArrowArrayStream*) { return "the disk is gone"; },
            release<Stream, &Counter::open_streams>, new Stream{*this}};
  }
  int unreleased() const {
    return std::abs(open_streams) + std::abs(open_schemas) + std::abs(open_batches);
  }
};

class ArrowStreams : public ::testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(counter.unreleased(), 0); }

  DataFrame held() {
    ArrowArrayStream stream = counter.open();
    return from_arrow(session, &stream);
  }
  DataFrame reopened() {
    return from_arrow(session, [this](ArrowArrayStream* out) { *out = counter.open(); });
  }
  static void expect_counts_to(const DataFrame& frame, int64_t end) {
    int64_t next = 0;
    for (const Batch& batch : frame.collect().batches) {
      const Column column = flatten(batch.columns[0]);
      for (size_t row = 0; row < batch.size; ++row)
        ASSERT_EQ(column->slots<int64_t>()[row], next++);
    }
    EXPECT_EQ(next, end);
  }

  Counter counter;
  Session session{{.threads = 3}};
};

TEST_F(ArrowStreams, AFrameIsQueriedManyTimesAndJoinedWithItself) {
  for (const DataFrame& frame : {held(), reopened()}) {
    EXPECT_EQ(frame.count(), 30);
    EXPECT_EQ(lines(frame.agg(fn::sum("n"))), Lines{"435"});
    EXPECT_EQ(frame.as("a").join(frame.as("b"), col("a.n") == col("b.n") + 1).count(), 29);
    EXPECT_EQ(counter.open_streams, 0);
    EXPECT_EQ(counter.open_batches, 3);
  }
}

TEST_F(ArrowStreams, RowsKeepTheirOrderHoweverTheyAreBatched) {
  // The last has more batches than a scan has partitions for.
  const std::pair<int64_t, int64_t> shapes[] = {
      {0, 1}, {40, 0}, {2, 300'000}, {90, 9000}, {270'000, 1}};
  for (const auto& [batches, rows] : shapes) {
    counter.batches = batches;
    counter.batch_rows = rows;
    if (batches < 1000) expect_counts_to(held(), batches * rows);
    expect_counts_to(reopened(), batches * rows);
  }
}

TEST_F(ArrowStreams, AReopenedStreamIsReadInBoundedMemory) {
  counter.batches = 500;
  counter.batch_rows = 20'000;
  EXPECT_EQ(lines(reopened().agg(fn::max("n"))), Lines{"9999999"});
  EXPECT_LT(counter.most_open_batches, 40);

  counter.batches = INT64_MAX;
  EXPECT_EQ(lines(reopened().limit(2)), (Lines{"0", "1"}));
}

TEST_F(ArrowStreams, AReopenedStreamMustKeepItsColumns) {
  const DataFrame frame = reopened();
  counter.format = "g";
  EXPECT_THAT(error_of([&] { frame.collect(); }),
              HasSubstr("were STRUCT<n: BIGINT>, and now are STRUCT<n: DOUBLE>"));
}

TEST_F(ArrowStreams, EverythingIsReleasedOnFailure) {
  const std::string failed = "[ARROW_STREAM_FAILED] The Arrow stream failed: the disk is gone";
  counter.batches = 200;
  for (const int64_t batch : {0, 1, 150}) {
    counter.fails_at = batch;
    EXPECT_EQ(error_of([&] { held(); }), failed);
    EXPECT_EQ(error_of([&] { reopened().collect(); }), failed);
  }
  counter.format = "u";
  EXPECT_THAT(error_of([&] { held(); }), HasSubstr("`n` has 2 buffers where its type needs 3"));
  counter.format = "?";
  EXPECT_THAT(error_of([&] { held(); }),
              StartsWith("[UNSUPPORTED_ARROWTYPE] The Arrow column `n`"));
  counter.fails_schema = true;
  EXPECT_EQ(error_of([&] { reopened(); }), failed);
}

TEST_F(ArrowStreams, HeldBatchesGiveThePlannerASample) {
  counter.batches = 64;
  counter.batch_rows = 8192;
  ArrowArrayStream stream = counter.open();
  const auto relation = arrow_relation(&stream);
  const Values sample = values_of(relation->sample(0));
  ASSERT_EQ(sample.size(), 1024);
  for (int64_t i = 0; i < 1024; ++i) ASSERT_EQ(sample[i].integer() / 512, i);
  EXPECT_EQ(relation->statistics(0).min, sample.front());
  EXPECT_EQ(relation->statistics(0).max, sample.back());
}

TEST_F(ArrowStreams, AStreamIsTakenOnce) {
  ArrowArrayStream stream = counter.open();
  from_arrow(session, &stream);
  EXPECT_EQ(stream.release, nullptr);
  EXPECT_THAT(error_of([&] { from_arrow(session, &stream); }),
              HasSubstr("released or read already"));
}

TEST_F(ArrowStreams, ReleaseCancelsTheQuery) {
  counter.batches = INT64_MAX;
  counter.batch_rows = 5000;
  const auto reader = reader_of(reopened());
  EXPECT_EQ((*reader->Next())->num_rows(), batch_capacity);
  EXPECT_TRUE(reader->Close().ok());
}

TEST_F(ArrowStreams, AFailureReachesTheReaderAndLasts) {
  ArrowArrayStream stream;
  to_arrow(session.frame("SELECT 1 / (id - 5) FROM range(10)"), &stream);
  EXPECT_EQ(stream.get_last_error(&stream), nullptr);
  for (int call = 0; call < 2; ++call) {
    ArrowArray array{};
    EXPECT_EQ(stream.get_next(&stream, &array), EINVAL);
    EXPECT_THAT(stream.get_last_error(&stream), StartsWith("[DIVIDE_BY_ZERO]"));
  }
  stream.release(&stream);
  EXPECT_EQ(stream.release, nullptr);
}

TEST_F(ArrowStreams, SmallBatchesAreMerged) {
  const DataFrame few = session.range(100'000).where("id % 50 = 0");
  EXPECT_EQ(exported(few).size(), 2);
  EXPECT_GT(exported(few, {.min_batch_rows = 1}).size(), 20);
  EXPECT_EQ(exported(few.where("id < 0")).size(), 0);
  EXPECT_EQ(exported(few.drop("id"), {.min_batch_rows = SIZE_MAX}).at(0)->num_rows(), 2000);
  EXPECT_EQ(reader_of(session.sql("CREATE TEMPORARY VIEW v AS SELECT 1"))->schema()->num_fields(),
            0);
}

TEST_F(ArrowStreams, AColumnOutlivesItsBatchItsStreamAndItsSession) {
  ArrowArrayStream stream;
  {
    Session brief;
    to_arrow(brief.frame("SELECT repeat('ab', 10) || id AS s FROM range(2)"), &stream);
  }
  ArrowArray batch;
  ASSERT_EQ(stream.get_next(&stream, &batch), 0);
  stream.release(&stream);
  ArrowArray column = *batch.children[0];
  batch.children[0]->release = nullptr;
  batch.release(&batch);
  const auto strings = *arrow::ImportArray(&column, arrow::utf8());
  EXPECT_TRUE(strings->Equals(
      json_array(arrow::utf8(), R"(["abababababababababab0", "abababababababababab1"])")));
}

}  // namespace
}  // namespace graft::test
