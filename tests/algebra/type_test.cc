#include <gtest/gtest.h>

#include "graft/algebra/data/coercion.h"
#include "graft/tests/algebra/random_data.h"
#include "graft/trees/error.h"

namespace graft::test {
namespace {

using enum TypeId;

DataType dec(int precision, int scale) { return DataType::decimal(precision, scale); }

TEST(Type, EqualTypesAreOne) {
  EXPECT_EQ(DataType::structure({{"a", integer, false}}), DataType::structure({{"a", integer}}));
  EXPECT_NE(DataType::structure({{"a", integer}}), DataType::structure({{"A", integer}}));
  EXPECT_EQ(DataType::interval(IntervalUnit::day, IntervalUnit::second), day_time_interval);
  EXPECT_EQ(dec(18, 0).storage(), Storage::i64);
  EXPECT_EQ(dec(19, 0).storage(), Storage::i128);
  EXPECT_FALSE(DataType::array(DataType::map(integer, integer)).is_orderable());
}

TEST(Type, ANamedTypeReportsItsStorage) {
  const DataType storage = DataType::array(float64);
  const DataType vector = DataType::named("vector", storage);
  EXPECT_NE(vector, storage);
  EXPECT_EQ(vector.without_name(), storage);
  EXPECT_EQ(vector.element(), float64);
  EXPECT_EQ(to_string(vector), "vector");
  EXPECT_FALSE(common_type(vector, storage));
  EXPECT_TRUE(can_cast(vector, storage));
}

TEST(Type, ImpossibleTypesAreRefused) {
  EXPECT_THROW(dec(39, 0), Error);
  EXPECT_THROW(dec(5, 6), Error);
  EXPECT_THROW(DataType::interval(IntervalUnit::month, IntervalUnit::day), Error);
  const auto nest = [] {
    for (DataType type = integer;;) type = DataType::array(type);
  };
  EXPECT_THROW(nest(), Error);
}

TEST(Type, Spelling) {
  const DataType hours = DataType::interval(IntervalUnit::hour, IntervalUnit::hour);
  const DataType type =
      DataType::map(string, DataType::structure({{"a b", dec(5, 2)}, {"c", hours}}));
  EXPECT_EQ(to_string(type), "map<string,struct<a b:decimal(5,2),c:interval hour>>");
  EXPECT_EQ(to_sql(type), "MAP<STRING, STRUCT<`a b`: DECIMAL(5,2), c: INTERVAL HOUR>>");
}

TEST(Coercion, CommonTypes) {
  const DataType cases[][3] = {
      {tinyint, bigint, bigint},
      {integer, float32, float64},
      {dec(5, 2), float32, float64},
      {dec(5, 2), integer, dec(12, 2)},
      {dec(38, 30), bigint, dec(38, 18)},
      {string, tinyint, bigint},
      {string, dec(5, 2), float64},
      {string, date, date},
      {date, timestamp_ntz, timestamp_ntz},
      {timestamp, timestamp_ntz, timestamp},
      {DataType::array(null), DataType::array(date), DataType::array(date)},
      {string, day_time_interval, {}},
      {boolean, integer, {}},
      {DataType::map(string, integer), DataType::map(integer, integer), {}},
      {DataType::structure({{"a", integer}}), DataType::structure({{"b", integer}}), {}},
  };
  for (const auto& [a, b, common] : cases) {
    EXPECT_EQ(common_type(a, b), common);
    EXPECT_EQ(common_type(b, a), common);
  }
}

TEST(Coercion, EachKindOfCastIncludesTheStricterOnes) {
  for (const DataType from : all_types()) {
    for (const DataType to : all_types()) {
      SCOPED_TRACE(to_string(from) + " to " + to_string(to));
      EXPECT_LE(can_store(from, to), can_cast_implicitly(from, to));
      EXPECT_LE(can_cast_implicitly(from, to), can_cast(from, to));
      const DataType common = common_type(from, to);
      EXPECT_TRUE(!common || can_cast(from, common));
    }
  }
  EXPECT_FALSE(can_cast(date, integer));
  EXPECT_FALSE(can_cast(integer, binary));
  EXPECT_FALSE(can_store(string, integer));
  EXPECT_FALSE(can_cast_implicitly(boolean, integer));
}

TEST(Coercion, CastsThatCanFail) {
  EXPECT_TRUE(cast_can_fail(bigint, integer));
  EXPECT_TRUE(cast_can_fail(dec(2, 1), dec(1, 0)));
  EXPECT_TRUE(cast_can_fail(dec(19, 0), bigint));
  EXPECT_TRUE(cast_can_fail(date, timestamp));
  EXPECT_TRUE(cast_can_fail(DataType::array(string), DataType::array(date)));
  EXPECT_FALSE(cast_can_fail(integer, dec(12, 2)));
  EXPECT_FALSE(cast_can_fail(dec(18, 0), bigint));
  EXPECT_FALSE(cast_can_fail(float64, float32));
  EXPECT_FALSE(cast_can_fail(timestamp, date));
}

TEST(Coercion, WideResultsGiveUpScale) {
  EXPECT_EQ(fit_decimal(31, 4), dec(31, 4));
  EXPECT_EQ(fit_decimal(40, 20), dec(38, 18));
  EXPECT_EQ(fit_decimal(77, 20), dec(38, 6));
  EXPECT_EQ(fit_decimal(50, 2), dec(38, 2));
}

}  // namespace
}  // namespace graft::test
