#include <fmt/format.h>
#include <gtest/gtest.h>

#include <functional>

#include "graft/algebra/algebra.h"
#include "graft/runtime/cache/field_filters.h"
#include "graft/runtime/cache/segment_scanner.h"
#include "graft/runtime/cache/staging.h"
#include "graft/runtime/cache/statistics.h"
#include "graft/tests/algebra/random_data.h"

namespace graft::cache {
namespace {

using test::Values;

// Runs the last morsel first, on three workers in turn, so that no order comes by accident.
class Backwards final : public Execution, Task {
 public:
  Operator prepare(const Physical&) override { return {}; }
  size_t workers() const override { return 3; }
  void for_each_morsel(size_t count, absl::FunctionRef<void(Task&, size_t)> work) override {
    for (morsel_ = count; morsel_-- > 0;) work(*this, morsel_);
  }

 private:
  size_t worker() const override { return morsel_ % 3; }
  uint64_t morsel() const override { return morsel_; }
  double progress() const override { return 0; }
  size_t morsel_count() const override { return 0; }
  void stop_after_this() override {}
  void stop_now() override {}
  bool wants_more() override { return true; }
  void at_end(std::function<void(Task&)>) override {}

  size_t morsel_ = 0;
};

Segments store(const std::vector<Column>& pieces) {
  const Schema schema = {{"c", pieces[0]->type}};
  Backwards execution;
  Staging staging(schema, execution);
  execution.for_each_morsel(pieces.size(), [&](Task& task, size_t i) {
    const size_t size = pieces[i]->size;
    staging.add(task, Staging::Age::added, {{pieces[i]}, size}, Selection::all(size));
  });
  return {staging.finish()};
}

Values scan(const Segments& segments, const Exprs& filters = {}) {
  const SegmentScanner scanner(segments, {0}, filters);
  Values values;
  for (size_t partition = 0; partition < scanner.partitions(); ++partition) {
    scanner.read(partition, [&](const Batch& batch) {
      std::ranges::move(test::values_of(batch.columns[0]), std::back_inserter(values));
      return true;
    });
  }
  return values;
}

// Also checks that the values come back.
Segments store(int64_t rows, const std::function<Value(int64_t)>& value_of) {
  Values values;
  for (int64_t row = 0; row < rows; ++row) values.push_back(value_of(row));
  const Column all = test::column_of(values[0].type(), values);
  std::vector<Column> pieces;
  for (size_t row = 0; row < all->size; row += 1000) {
    pieces.push_back(slice(all, row, std::min<size_t>(1000, all->size - row)));
  }
  Segments segments = store(pieces);
  EXPECT_TRUE(scan(segments) == values);
  return segments;
}

const std::vector<Column>& batches_of(const Segments& segments) {
  return segments[0]->columns[0].batches;
}

TEST(Segment, KeepsRowsOfEveryTypeInOrder) {
  test::RandomData random(1);
  for (const DataType type : test::all_types()) {
    std::vector<Column> pieces(24);
    Values expected;
    for (Column& piece : pieces) {
      piece = random.column(type, 1 + random.below(800));
      std::ranges::move(test::values_of(piece), std::back_inserter(expected));
    }
    const Segments segments = store(pieces);
    pieces.clear();
    EXPECT_TRUE(scan(segments) == expected) << to_string(type);
    EXPECT_EQ(segments[0]->columns[0].batch(0, type)->size, batch_capacity);
    EXPECT_EQ(column_statistics(segments, 0).nulls,
              std::ranges::count_if(expected, &Value::is_null));
  }
}

TEST(Segment, SortedKeysTakeTwoBytesInOneBlock) {
  const Segments segments = store(50'000, [](int64_t row) { return row * 4 - 7; });
  const uint16_t* next = batches_of(segments)[0]->slots<uint16_t>();
  for (const Column& batch : batches_of(segments)) {
    EXPECT_EQ(batch->code_size, 2);
    EXPECT_EQ(batch->bounds, (Bounds{-7, 199'989}));
    EXPECT_EQ(batch->nulls, nullptr);
    EXPECT_EQ(batch->data, std::exchange(next, next + batch->size));
  }
}

TEST(Segment, CodesAreAsNarrowAsTheRangeAllows) {
  const std::pair<int64_t, int> cases[] = {{255, 1},    {256, 2},        {65'535, 2},
                                           {65'536, 4}, {UINT32_MAX, 4}, {INT64_MAX, 0}};
  for (const auto& [span, code_size] : cases) {
    const Segments segments = store(2, [&](int64_t row) { return INT64_MIN + row * span; });
    EXPECT_EQ(batches_of(segments)[0]->code_size, code_size) << span;
  }
}

TEST(Segment, RepeatedStringsShareOneDictionary) {
  for (const auto [distinct, code_size] : {std::pair(256, 1), {257, 2}, {65'536, 2}}) {
    const Segments segments = store(
        distinct * 4 + 9000, [&](int64_t row) { return fmt::format("{:013}", row % distinct); });
    for (const Column& batch : batches_of(segments)) {
      EXPECT_EQ(batch->code_size, code_size);
      EXPECT_EQ(batch->dictionary, batches_of(segments)[0]->dictionary);
    }
    EXPECT_EQ(column_statistics(segments, 0).distinct, distinct);
  }
}

TEST(Segment, OtherStringsLieEndToEnd) {
  const Segments segments = store(210'000, [](int64_t row) { return fmt::format("{:013}", row); });
  const char* next = batches_of(segments)[0]->slots<StringRef>()->data();
  for (const Column& batch : batches_of(segments)) {
    ASSERT_EQ(batch->encoding, Encoding::plain);
    for (const StringRef& text : std::span(batch->slots<StringRef>(), batch->size)) {
      ASSERT_TRUE(text.data() == std::exchange(next, next + text.size()));
    }
  }
}

TEST(Segment, EachPartitionChoosesWhetherItHasRuns) {
  test::RandomData random(3);
  for (const DataType type : test::scalar_types()) {
    if (type.is(TypeId::null)) continue;
    const Values values = random.values(type, 8192);
    const Segments segments =
        store(20'000, [&](int64_t row) { return values[row < 8192 ? row : row / 100]; });
    const auto& encodings = segments[0]->columns[0].encodings;
    EXPECT_NE(encodings[0], "run-length") << to_string(type);
    EXPECT_EQ(encodings[1], "run-length") << to_string(type);
  }
}

TEST(Segment, RunsKeepTheSignOfZeroAndStringsWithoutADictionary) {
  store(9000, [](int64_t row) { return row / 50 % 2 == 0 ? 0.0 : -0.0; });
  const Segments segments = store(100'000, [](int64_t row) {
    return fmt::format("{:x}", hash_word(row < 70'000 ? row : row / 100));
  });
  EXPECT_EQ(segments[0]->columns[0].encodings.back(), "run-length");
}

TEST(Segment, TextIsKeptAsWords) {
  const std::array words = {"carefully ", "größere ", "accounts, ", "pneumonoultramicroscopic "};
  size_t bytes = 0;
  const Segments segments = store(70'000, [&](int64_t row) -> Value {
    if (row % 1000 == 0) return Value::null(TypeId::string);
    std::string text = row % 999 == 0 ? "" : fmt::format("{} ", row);
    // Some are just as long as a byte can say, or longer.
    for (int64_t i = 0; i < (row % 997 == 0 ? 90 : row % 12); ++i) text += words[(row + i) % 4];
    if (row % 501 == 0) text.resize(255 * (1 + row % 2), '\0');
    bytes += text.size();
    return text;
  });
  EXPECT_EQ(segments[0]->columns[0].encodings[0], "words");
  EXPECT_LT(segments[0]->bytes, bytes / 2);
  EXPECT_EQ(column_sample(segments, 0)->size, 1024U);
}

TEST(Segment, FieldsAreColumnsThatSkipBatches) {
  const DataType type = DataType::structure({{"x", TypeId::bigint}, {"label", TypeId::string}});
  const Segments segments = store(50'000, [&](int64_t row) {
    return row == 9 ? Value::null(type) : Value::of_parts(type, Values{row, row % 2 ? "a" : "b"});
  });
  const StoredColumn& stored = segments[0]->columns[0];
  EXPECT_EQ(stored.fields[0].encodings[0], "bit-packed");
  EXPECT_EQ(stored.fields[1].encodings[0], "dictionary");
  EXPECT_EQ(stored.batch(0, DataType::structure({type.fields()[1]}))->children.size(), 1U);
  const Expr x = GetField(InputColumn(0, type), 0);
  for (const Expr& filter : Exprs{EqualTo(x, Literal(int64_t{20'000})), IsNull(x)}) {
    EXPECT_EQ(scan(segments, with_fields_as_columns({filter}, {{"c", type}})).size(),
              batch_capacity);
  }
}

TEST(Segment, AUserDefinedTypeHasNoMinimumOrMaximum) {
  const DataType type = DataType::named("descending", TypeId::bigint);
  const Segments segments = store(9000, [&](int64_t row) { return Value::of_integer(type, row); });
  EXPECT_EQ(segments[0]->columns[0].encodings[0], "bit-packed");
  const Expr filter = LessThan(InputColumn(0, type), Literal(Value::of_integer(type, 5)));
  EXPECT_EQ(scan(segments, {filter}).size(), 9000U);
}

TEST(Segment, FiltersSkipBatches) {
  const Segments segments = store(100'000, [](int64_t row) {
    return row == 50'000 ? Value::null(TypeId::bigint) : Value(row);
  });
  const Expr column = InputColumn(0, TypeId::bigint);
  const auto number = [](int64_t value) { return Literal(value); };
  EXPECT_EQ(scan(segments, {EqualTo(column, number(70'000))}).size(), batch_capacity);
  EXPECT_EQ(scan(segments, {LessThanOrEqual(column, number(4096))}).size(), 2 * batch_capacity);
  EXPECT_EQ(scan(segments, {IsNull(column)}).size(), batch_capacity);
  EXPECT_EQ(scan(segments, {LessThan(column, number(0))}).size(), 0U);
}

TEST(Segment, FiltersNeverSkipAMatch) {
  test::RandomData random(2);
  for (const DataType type : test::scalar_types()) {
    Values values = random.values(type, 3 * batch_capacity);
    std::ranges::sort(values, [](const Value& a, const Value& b) { return compare(a, b) < 0; });
    const Segments segments = store(std::ssize(values), [&](int64_t row) { return values[row]; });
    for (const size_t row : {4095, 4096, 8191, 8192, 12'287}) {
      if (values[row].is_null()) continue;
      const Values found = scan(segments, {EqualTo(InputColumn(0, type), Literal(values[row]))});
      EXPECT_EQ(std::ranges::count(found, values[row]), std::ranges::count(values, values[row]));
    }
  }
}

TEST(Segment, StatisticsAndSampleCoverAllSegments) {
  Segments segments = store(60'000, [](int64_t row) { return row / 3 * 10; });
  segments.push_back(store(20'000, [](int64_t row) { return -(row + 1) * 10; })[0]);
  const ColumnStatistics statistics = column_statistics(segments, 0);
  EXPECT_EQ(statistics.min, Value(int64_t{-200'000}));
  EXPECT_EQ(statistics.max, Value(int64_t{199'990}));
  EXPECT_NEAR(statistics.distinct.value_or(0), 40'000, 2000);

  const Values sample = test::values_of(column_sample(segments, 0));
  EXPECT_EQ(sample.size(), 1024U);
  EXPECT_EQ(std::ranges::count_if(sample, [](const Value& v) { return v.integer() < 0; }), 256);
}

}  // namespace
}  // namespace graft::cache
