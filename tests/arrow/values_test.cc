// Types and values, both ways, against Arrow C++.

#include <arrow/util/key_value_metadata.h>

#include "graft/tests/arrow/testing.h"

namespace graft::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class ArrowValues : public ::testing::Test {
 protected:
  Lines read(const std::shared_ptr<arrow::Array>& column) {
    return lines(frame_of(session, {batch_of(column)}));
  }
  std::string read_error(const std::shared_ptr<arrow::Array>& column) {
    return error_of([&] { read(column); });
  }
  std::string export_error(std::string_view query) {
    return reader_of(session.frame(query))->ToRecordBatches().status().message();
  }

  Session session{{.threads = 3}};
};

// The same buffers, which Arrow does not check, as another type or with one of them replaced.
std::shared_ptr<arrow::Array> retyped(const std::shared_ptr<arrow::Array>& array,
                                      std::shared_ptr<arrow::DataType> type) {
  const auto data = array->data()->Copy();
  data->type = std::move(type);
  return arrow::MakeArray(data);
}
std::shared_ptr<arrow::Array> with_buffer(const std::shared_ptr<arrow::Array>& array, int index,
                                          std::vector<int32_t> contents) {
  const auto data = array->data()->Copy();
  data->buffers[index] = arrow::Buffer::FromVector(std::move(contents));
  data->null_count = arrow::kUnknownNullCount;
  return arrow::MakeArray(data);
}

void expect_rows(const Rows& actual, const Rows& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t row = 0; row < actual.size(); ++row) ASSERT_EQ(actual[row], expected[row]) << row;
}

TEST_F(ArrowValues, RandomArraysComeInAndGoOutUnchanged) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    RandomArrays random(seed);
    arrow::FieldVector fields;
    Schema schema;
    for (const char* name : {"x", "y", "z"}) {
      const TypePair type = random.type(static_cast<int>(1 + seed % 3));
      fields.push_back(arrow::field(name, type.arrow));
      schema.push_back({name, type.sql});
    }
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, arrow::schema(fields)->ToString()));
    ArrowBatches batches;
    for (const int64_t size : {random.below(3), random.below(seed % 29 == 0 ? 12'000 : 200)}) {
      arrow::ArrayVector columns;
      for (const auto& field : fields) columns.push_back(random.array(field->type(), size));
      batches.push_back(arrow::RecordBatch::Make(arrow::schema(fields), size, columns));
      ASSERT_EQ(batches.back()->ValidateFull().ToString(), "OK");
    }
    const Rows expected = rows_of(batches, schema);
    const DataFrame frame = frame_of(session, batches);
    ASSERT_EQ(frame.schema(), schema);
    expect_rows(frame.collect().rows(), expected);

    const ArrowOptions options{.large_strings = seed % 4 == 0, .min_batch_rows = seed % 2 * 1000};
    expect_rows(rows_of(exported(frame, options), schema), expected);
    // Leaves gaps between the lists' elements.
    const Result sample = frame.sample(0.5, seed).collect();
    expect_rows(rows_of(exported(sample, options), schema), sample.rows());
  }
}

TEST_F(ArrowValues, ColumnsOfEveryEncodingGoOut) {
  RandomData random(1);
  for (const DataType type : scalar_types()) {
    if (type.is(TypeId::string)) continue;  // These are not UTF-8.
    const DataType record = DataType::structure({{"f", type}});
    Result result{{{"plain", type}, {"field", record}}};
    for (int i = 0; i < 12; ++i) {
      const size_t size = random.below(70);
      auto parent = new_column(record, size);
      parent->children = {random.column(type, size)};
      std::ranges::copy(random.rows(size, 2), parent->allocate_nulls());
      result.batches.push_back({{random.column(type, size), parent}, size});
    }
    expect_rows(rows_of(exported(result, {.min_batch_rows = 1}), result.schema), result.rows());
  }
}

TEST_F(ArrowValues, TypesGoOutAsSparkMapsThem) {
  const std::pair<const char*, const char*> cases[] = {
      {"NULL", "null"},
      {"true", "bool"},
      {"1Y", "int8"},
      {"1S", "int16"},
      {"1", "int32"},
      {"1L", "int64"},
      {"1F", "float"},
      {"1D", "double"},
      {"1.50", "decimal128(3, 2)"},
      {"'é'", "string"},
      {"x'ff'", "binary"},
      {"DATE '2024-01-31'", "date32[day]"},
      {"TIMESTAMP '2024-01-31 10:00'", "timestamp[us, tz=UTC]"},
      {"TIMESTAMP_NTZ '2024-01-31 10:00'", "timestamp[us]"},
      {"INTERVAL '2' YEAR", "month_interval"},
      {"INTERVAL '1:30' HOUR TO MINUTE", "duration[us]"},
      {"make_interval(1, 2, 3, 4, 5, 6, 7)", "month_day_nano_interval"},
      {"array(1)", "list<element: int32>"},
      {"array()", "list<element: null>"},
      {"map('a', 1)", "map<string, int32>"},
      {"map()", "map<null, null>"},
      {"named_struct('a', 1)", "struct<a: int32>"},
      {"struct()", "struct<>"}};
  for (const auto& [value, type] : cases) {
    const Result result = session.sql(fmt::format("SELECT {} AS c", value));
    const ArrowBatches batches = exported(result);
    EXPECT_EQ(batches[0]->schema()->field(0)->type()->ToString(), type);
    const Result back = frame_of(session, batches).collect();
    EXPECT_EQ(back.schema, result.schema) << value;
    EXPECT_EQ(back.rows(), result.rows()) << value;
  }
  const DataFrame frame = session.frame("SELECT 'a' AS s, TIMESTAMP '2024-01-31' AS t");
  EXPECT_EQ(reader_of(frame, {"Asia/Tokyo", true})->schema()->ToString(),
            "s: large_string not null\nt: timestamp[us, tz=Asia/Tokyo] not null");
}

TEST_F(ArrowValues, UserDefinedTypesAreExtensions) {
  const DataType point = DataType::named("point", DataType::structure({{"x", TypeId::float64}}));
  const DataType points = DataType::array(point);
  const Value one = Value::of_parts(point, {1.5});
  const Result result =
      Result::of_rows({{"p", point}, {"all", points}}, {{one, Value::of_parts(points, {one})}});
  const ArrowBatches batches = exported(result);
  const auto field = batches[0]->schema()->field(0);
  EXPECT_EQ(field->type()->ToString(), "struct<x: double>");
  EXPECT_EQ(*field->metadata()->Get("ARROW:extension:name"), "graft.point");
  const Result back = frame_of(session, batches).collect();
  EXPECT_EQ(back.schema, result.schema);
  EXPECT_EQ(back.rows(), result.rows());

  const auto foreign =
      field->WithMetadata(arrow::key_value_metadata({"ARROW:extension:name"}, {"geo.point"}));
  const auto batch = arrow::RecordBatch::Make(arrow::schema({foreign}), 1, {batches[0]->column(0)});
  EXPECT_EQ(frame_of(session, {batch}).schema()[0].type, point.without_name());
}

TEST_F(ArrowValues, ATypeWithItsOwnOrderIsNotSortedByItsStorage) {
  const auto column = json_array(arrow::utf8(), R"(["b", "A"])");
  const auto metadata = arrow::key_value_metadata(
      {"ARROW:extension:name", "ARROW:extension:metadata"}, {"graft.caseless", "ownOrder"});
  const auto schema = arrow::schema({arrow::field("c", arrow::utf8(), metadata)});
  const DataFrame frame = frame_of(session, {arrow::RecordBatch::Make(schema, 2, {column})});
  EXPECT_TRUE(reader_of(frame)->schema()->Equals(*schema, /*check_metadata=*/true));
  EXPECT_THAT(error_of([&] { frame.order_by("c").collect(); }),
              StartsWith("[USER_TYPE_NOT_LOADED]"));
}

TEST_F(ArrowValues, WhatArrowCannotHoldIsAnError) {
  EXPECT_THAT(export_error("SELECT string(x'61ff') AS c"),
              StartsWith("[INVALID_UTF8_STRING] The column `c`"));
  // Together they would be valid.
  EXPECT_THAT(export_error("SELECT array(string(x'c3'), string(x'a9')) AS c"),
              StartsWith("[INVALID_UTF8_STRING]"));
  EXPECT_THAT(export_error("SELECT make_interval(0, 0, 0, 0, 3000000) AS c"),
              StartsWith("[ARITHMETIC_OVERFLOW] The column `c`"));
}

TEST_F(ArrowValues, TypesThatSqlLacksAreRefusedByName) {
  const arrow::DataTypeVector types = {arrow::time64(arrow::TimeUnit::MICRO),
                                       arrow::decimal256(39, 0),
                                       arrow::sparse_union({arrow::field("u", arrow::int32())})};
  for (const auto& type : types) {
    EXPECT_THAT(read_error(json_array(arrow::struct_({arrow::field("f", type)}), "[]")),
                StartsWith("[UNSUPPORTED_ARROWTYPE] The Arrow column `c.f`"));
  }
}

TEST_F(ArrowValues, ValuesOutOfRangeFailOnlyIfTheyAreUsed) {
  const auto huge = [](const auto& type) { return json_array(type, "[9223372036854775807, 0]"); };
  for (const auto& type : {arrow::timestamp(arrow::TimeUnit::SECOND),
                           arrow::duration(arrow::TimeUnit::MILLI), arrow::date64()}) {
    EXPECT_THAT(read_error(retyped(huge(arrow::int64()), type)),
                StartsWith("[DATETIME_OVERFLOW] The Arrow column `c`"));
  }
  const auto wide =
      json_array(arrow::decimal256(60, 0), R"(["340282366920938463463374607431768211457"])");
  EXPECT_THAT(read_error(retyped(wide, arrow::decimal256(38, 0))),
              StartsWith("[NUMERIC_VALUE_OUT_OF_RANGE]"));
  EXPECT_THAT(read_error(retyped(json_array(arrow::int32(), "[-1000]"), arrow::decimal32(3, 1))),
              StartsWith("[NUMERIC_VALUE_OUT_OF_RANGE]"));

  const auto times = huge(arrow::timestamp(arrow::TimeUnit::SECOND));
  const auto coded = [&](const std::string& indices) {
    return *arrow::DictionaryArray::FromArrays(json_array(arrow::int8(), indices), times);
  };
  const auto hiding_first = [&](const auto& array) { return read(with_buffer(array, 0, {0b10})); };
  const std::string epoch = "1970-01-01 00:00:00";
  EXPECT_EQ(hiding_first(times), (Lines{"NULL", epoch}));
  EXPECT_EQ(hiding_first(*arrow::StructArray::Make({times}, Lines{"t"})),
            (Lines{"NULL", "{\"t\":" + epoch + "}"}));
  EXPECT_EQ(hiding_first(*arrow::FixedSizeListArray::FromArrays(times, 1)),
            (Lines{"NULL", "[" + epoch + "]"}));
  EXPECT_EQ(read(coded("[1, null, 1]")), (Lines{epoch, "NULL", epoch}));
  EXPECT_THAT(read_error(coded("[1, 0]")), StartsWith("[DATETIME_OVERFLOW]"));
}

TEST_F(ArrowValues, MalformedArraysAreErrors) {
  const auto is_refused = [](const char* cause) {
    return AllOf(StartsWith("[INVALID_ARROW_DATA] The Arrow column `c"), HasSubstr(cause));
  };
  const auto strings = json_array(arrow::utf8(), R"(["a", "b"])");
  EXPECT_THAT(read_error(with_buffer(strings, 1, {0, 900, 2})), is_refused("outside its buffer"));
  EXPECT_THAT(read_error(with_buffer(strings, 1, {-5, 1, 2})), is_refused("outside its buffer"));
  const auto views = json_array(arrow::utf8_view(), R"(["more than twelve bytes"])");
  EXPECT_THAT(read_error(with_buffer(views, 1, {22, 0, 1, 0})), is_refused("missing buffer"));
  EXPECT_THAT(read_error(with_buffer(views, 1, {22, 0, 0, 1 << 30})),
              is_refused("outside its buffer"));
  const auto lists = json_array(arrow::list(arrow::int8()), "[[1], [2]]");
  EXPECT_THAT(read_error(with_buffer(lists, 1, {0, 1, 3})), is_refused("outside its elements"));
  const auto coded =
      *arrow::DictionaryArray::FromArrays(json_array(arrow::int32(), "[0, 1]"), strings);
  for (const int32_t index : {2, 256, -1}) {
    EXPECT_THAT(read_error(with_buffer(coded, 1, {0, index})),
                is_refused("outside its dictionary"));
  }
  const auto runs =
      (*arrow::RunEndEncodedArray::Make(5, json_array(arrow::int16(), "[2, 5]"), strings));
  EXPECT_EQ(read(runs), (Lines{"a", "a", "b", "b", "b"}));
  runs->data()->length = 6;
  EXPECT_THAT(read_error(runs), is_refused("after its last run"));
  const auto records = *arrow::StructArray::Make({strings}, Lines{"s"});
  records->data()->length = 3;
  EXPECT_THAT(read_error(records), is_refused("too few values"));
  const auto maps = json_array(arrow::map(arrow::int8(), arrow::int8()), "[[[1, 2]]]");
  maps->data()->child_data[0]->child_data[0] = json_array(arrow::int8(), "[null]")->data();
  EXPECT_THAT(read_error(maps), StartsWith("[NULL_MAP_KEY] The Arrow column `c`"));
}

TEST_F(ArrowValues, AQueryConvertsOnlyWhatItReads) {
  const auto type = arrow::struct_({arrow::field("bad", arrow::timestamp(arrow::TimeUnit::SECOND)),
                                    arrow::field("good", arrow::int32())});
  const DataFrame frame =
      frame_of(session, {batch_of(json_array(type, "[[9223372036854775807, 7]]"))});
  EXPECT_EQ(frame.count(), 1);
  EXPECT_EQ(lines(frame.select("c.good")), Lines{"7"});
  EXPECT_THAT(error_of([&] { frame.collect(); }), HasSubstr("`c.bad`"));
}

TEST_F(ArrowValues, AlignedNumbersAreNotCopiedEitherWay) {
  const auto numbers = std::make_shared<arrow::Int64Array>(
      10'000, arrow::Buffer::FromVector(std::vector<int64_t>(10'000)));
  const ArrowBatches batches = exported(frame_of(session, {batch_of(numbers)}));
  ASSERT_EQ(batches.size(), 3);
  const auto start = [&](int batch) {
    return batches[batch]->column_data(0)->GetValues<int64_t>(1);
  };
  EXPECT_EQ(start(1), numbers->raw_values() + batch_capacity);
  // Nothing that may be read follows the last rows.
  EXPECT_NE(start(2), numbers->raw_values() + 2 * batch_capacity);
}

}  // namespace
}  // namespace graft::test
