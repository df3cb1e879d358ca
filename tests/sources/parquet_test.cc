#include <arrow/api.h>
#include <arrow/io/memory.h>
#include <arrow/json/from_string.h>
#include <parquet/arrow/writer.h>

#include <numeric>

#include "graft/algebra/algebra.h"
#include "graft/tests/sources/testing.h"

namespace graft::test {
namespace {

using Properties = parquet::WriterProperties::Builder;
using Type = std::shared_ptr<arrow::DataType>;
using testing::HasSubstr;
using testing::StartsWith;

struct Written {
  std::string name;
  Type type;
  std::string json;
};

std::string file_of(const std::vector<Written>& columns, int64_t rows_per_group = 2,
                    const std::shared_ptr<parquet::WriterProperties>& properties =
                        parquet::default_writer_properties()) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const auto& [name, type, json] : columns) {
    fields.push_back(arrow::field(name, type));
    arrays.push_back(arrow::json::ArrayFromJSONString(type, json).ValueOrDie());
  }
  const auto out = arrow::io::BufferOutputStream::Create().ValueOrDie();
  PARQUET_THROW_NOT_OK(parquet::arrow::WriteTable(
      *arrow::Table::Make(arrow::schema(fields), arrays), arrow::default_memory_pool(), out,
      rows_per_group, properties,
      parquet::ArrowWriterProperties::Builder().store_schema()->build()));
  return out->Finish().ValueOrDie()->ToString();
}

using ParquetTest = SourceTest;

TEST_F(ParquetTest, EveryType) {
  namespace a = arrow;
  const Type pair = a::struct_({a::field("n", a::int8()), a::field("s", a::utf8())});
  const std::tuple<Type, const char*, const char*> cases[] = {
      {a::null(), "null", "void\nNULL"},
      {a::boolean(), "true", "boolean\ntrue"},
      {a::int8(), "-128", "tinyint\n-128"},
      {a::uint8(), "255", "smallint\n255"},
      {a::uint16(), "65535", "int\n65535"},
      {a::uint32(), "4294967295", "bigint\n4294967295"},
      {a::uint64(), "18446744073709551615", "decimal(20,0)\n18446744073709551615"},
      {a::float32(), "-0.0", "float\n-0.0"},
      {a::float64(), "NaN", "double\nNaN"},
      {a::decimal128(5, 2), R"("-1.25")", "decimal(5,2)\n-1.25"},
      {a::decimal256(38, 2), R"("-1.25")", "decimal(38,2)\n-1.25"},
      {a::utf8(), R"("longer than twelve bytes")", "string\nlonger than twelve bytes"},
      {a::large_utf8(), R"("")", "string\n"},
      {a::dictionary(a::int8(), a::utf8()), R"("x")", "string\nx"},
      {a::fixed_size_binary(2), R"("ab")", "binary\nab"},
      {a::date32(), "-1", "date\n1969-12-31"},
      {a::timestamp(a::TimeUnit::MILLI, "UTC"), "1", "timestamp\n1970-01-01 00:00:00.001"},
      {a::timestamp(a::TimeUnit::NANO), "-1", "timestamp_ntz\n1969-12-31 23:59:59.999999"},
      {a::list_view(a::int32()), "[1, null]", "array<int>\n[1,null]"},
      {a::list(pair), R"([[1, "x"], null])",
       "array<struct<n:tinyint,s:string>>\n[{\"n\":1,\"s\":\"x\"},null]"},
      {a::map(a::int32(), a::list(a::int64())), "[[1, []], [2, [3]]]",
       "map<int,array<bigint>>\n{1:[],2:[3]}"},
  };
  for (const auto& [type, json, expected] : cases) {
    const std::string bytes = file_of({{"c", type, fmt::format("[{}, null, null]", json)}});
    EXPECT_EQ(read(write("t.parquet", bytes)), fmt::format("c:{}\nNULL\nNULL", expected));
  }
}

TEST_F(ParquetTest, EveryCodecAndEncoding) {
  using Codec = parquet::Compression;
  using Coding = parquet::Encoding;
  std::vector<int> numbers(10000);
  std::iota(numbers.begin(), numbers.end(), 0);
  const std::vector<Written> columns{
      {"n", arrow::int64(), "[" + absl::StrJoin(numbers, ",") + ",null]"},
      {"s", arrow::utf8(), "[\"" + absl::StrJoin(numbers, "\",\"") + "\",null]"}};
  const auto check = [&](Properties* properties) {
    EXPECT_EQ(read(write("t.parquet", file_of(columns, 7000, properties->build())),
                   "SELECT count(*) AS c, sum(n) AS n FROM t WHERE s <=> CAST(n AS STRING)"),
              "c:bigint|n:bigint\n10001|49995000");
  };
  for (const auto codec : {Codec::SNAPPY, Codec::GZIP, Codec::BROTLI, Codec::ZSTD, Codec::LZ4}) {
    check(Properties().compression(codec));
  }
  check(Properties().data_page_version(parquet::ParquetDataPageVersion::V2));
  check(Properties().dictionary_pagesize_limit(100));
  for (const auto& [n, s] :
       {std::pair(Coding::DELTA_BINARY_PACKED, Coding::DELTA_BYTE_ARRAY),
        std::pair(Coding::BYTE_STREAM_SPLIT, Coding::DELTA_LENGTH_BYTE_ARRAY)}) {
    check(Properties().disable_dictionary()->encoding("n", n)->encoding("s", s));
  }
}

TEST_F(ParquetTest, StatisticsSkipOnlyRowGroupsThatCannotMatch) {
  const std::vector<Written> columns{{"n", arrow::uint32(), "[1, 2, 3, 4000000000, null, null]"},
                                     {"d", arrow::float64(), "[0, NaN, -0.0, -1, null, 5]"},
                                     {"s", arrow::utf8(), R"(["a", "é", "", "b", null, "ba"])"}};
  const std::string with = write("with.parquet", file_of(columns));
  const std::string without =
      write("without.parquet", file_of(columns, 2, Properties().disable_statistics()->build()));
  for (const char* filter : {"n > 3", "n = 2", "n IS NULL", "n IN (1, 3)", "d > 100", "d = 0",
                             "d = double('NaN')", "s > 'z'", "s LIKE 'b%'", "s <= ''"}) {
    const std::string query = fmt::format("SELECT * FROM t WHERE {}", filter);
    EXPECT_THAT(read(with, query), testing::AllOf(read(without, query), HasSubstr("\n")));
  }
  const Job job = session_.start();
  const auto table =
      session_.registry().find<DataSource>("parquet")->open_path(with, job.context());
  const Expr filter = EqualTo(InputColumn(2U, DataType(TypeId::string)), Literal("c"));
  Context context;
  EXPECT_EQ(table->scan({{0}, {}, context})->partitions(), 3);
  EXPECT_EQ(table->scan({{0}, {filter}, context})->partitions(), 1);
}

TEST_F(ParquetTest, AFolderMatchesColumnsByName) {
  write("0.parquet", file_of({{"n", arrow::int32(), "[]"}}));
  EXPECT_EQ(read(folder_), "n:int");
  write("1.parquet", file_of({{"s", arrow::null(), "[null]"}, {"n", arrow::int32(), "[1]"}}));
  write("2.parquet", file_of({{"S", arrow::utf8(), R"(["x"])"}}));
  EXPECT_EQ(read(folder_), "n:int|s:string\n1|NULL\nNULL|x");
  write("3.parquet", file_of({{"n", arrow::utf8(), "[]"}}));
  EXPECT_THAT(read(folder_), HasSubstr("`n` is STRING in"));
  std::filesystem::create_directory(folder_ / "year=2024");
  EXPECT_THAT(read(folder_), StartsWith("[UNSUPPORTED_FEATURE.NESTED_FOLDERS]"));
}

TEST_F(ParquetTest, RefusesWhatSqlCannotHold) {
  const Written number{"n", arrow::int32(), "[1]"};
  EXPECT_THAT(read(write("a.parquet", file_of({number, number}))),
              StartsWith("[COLUMN_ALREADY_EXISTS]"));
  const std::string path =
      write("b.parquet", file_of({number, {"w", arrow::decimal256(50, 0), "[null]"}}));
  EXPECT_THAT(read(path), StartsWith("[PARQUET_TYPE_ILLEGAL]"));
  session_.sql(
      fmt::format("CREATE TEMPORARY VIEW v (n INT) USING parquet OPTIONS (path '{}')", path));
  EXPECT_EQ(ask("SELECT * FROM v"), "n:int\n1");
}

// Without checksums a changed value cannot be noticed, but no row may go missing.
TEST_F(ParquetTest, DamageGivesAnErrorOrAllTheRows) {
  const std::string good =
      file_of({{"s", arrow::utf8(), R"(["a", "b", "c", null, "a"])"},
               {"l", arrow::list(arrow::int32()), "[[1], [], null, [2, 3], []]"}},
              5);
  for (size_t at = 0; at < good.size(); ++at) {
    if (at % 16 == 0) {
      EXPECT_THAT(read(write("t.parquet", good.substr(0, at))), StartsWith("[FAILED_READ_FILE]"));
    }
    for (const int flip : {0x02, 0xFF}) {
      std::string bad = good;
      bad[at] = static_cast<char>(bad[at] ^ flip);
      const std::string answer = read(
          write("t.parquet", bad),
          "SELECT count(*) AS n FROM (SELECT * FROM t) WHERE s IS NULL OR s <> 'q' OR size(l) = 9");
      EXPECT_THAT(
          answer,
          testing::AnyOf(
              "n:bigint\n5",
              testing::ContainsRegex(
                  R"(^\[(FAILED_READ_FILE|PARQUET_TYPE|UNRESOLVED_COLUMN|DATATYPE_MISMATCH))")))
          << at;
    }
  }
}

}  // namespace
}  // namespace graft::test
