#include "graft/algebra/data/text.h"

#include <gtest/gtest.h>

#include "graft/tests/algebra/random_data.h"

namespace graft::test {
namespace {

using enum TypeId;

const absl::TimeZone utc = absl::UTCTimeZone();

// Each text, cast to the type and back.
void expect_casts(DataType type, std::initializer_list<std::pair<const char*, const char*>> cases,
                  absl::TimeZone zone = utc) {
  for (const auto& [text, expected] : cases) {
    const auto value = parse_value(text, type, zone);
    EXPECT_EQ(value ? cast_text(*value, zone) : "refused", expected) << text;
  }
}

TEST(Text, EveryScalarReadsBack) {
  RandomData random(1);
  const absl::TimeZone zone = *parse_time_zone("-03:30");
  for (const DataType type : scalar_types()) {
    for (const Value& value : random.values(type, 2000)) {
      if (value.is_null()) continue;
      ASSERT_EQ(parse_value(cast_text(value, zone), type, zone), value);
      ASSERT_EQ(parse_value(display_text(value, zone), type, zone), value);
    }
  }
}

TEST(Text, IntegersAndBooleans) {
  expect_casts(tinyint, {{" +7\n", "7"},
                         {"-128", "-128"},
                         {"128", "refused"},
                         {"1.0", "refused"},
                         {"+-1", "refused"},
                         {"", "refused"}});
  expect_casts(boolean, {{" Yes", "true"}, {"0", "false"}, {"on", "refused"}});
}

TEST(Text, RealsAreWrittenAsInJava) {
  expect_casts(float64, {{"1e10", "1.0E10"},
                         {"9999999", "9999999.0"},
                         {"1e7", "1.0E7"},
                         {".001", "0.001"},
                         {"0.00012", "1.2E-4"},
                         {"-0", "-0.0"},
                         {"5e-324", "4.9E-324"},
                         {"1e999", "Infinity"},
                         {"-inf", "-Infinity"},
                         {"nan", "NaN"},
                         {"1.5d", "1.5"},
                         {"0x1p3", "8.0"},
                         {"0x10", "refused"}});
  expect_casts(float32, {{"0.1", "0.1"}, {"16777217", "1.6777216E7"}});
}

TEST(Text, DecimalsRoundHalfUp) {
  expect_casts(DataType::decimal(5, 2), {{"999.994", "999.99"},
                                         {"999.995", "refused"},
                                         {"-.005", "-0.01"},
                                         {"1E2", "100.00"},
                                         {"1e-999999999", "0.00"},
                                         {"1e999999999", "refused"},
                                         {"0001.", "1.00"},
                                         {".", "refused"}});
}

TEST(Text, Dates) {
  expect_casts(date, {{"2024", "2024-01-01"},
                      {"2024-2-29T anything", "2024-02-29"},
                      {"-0044-03-15", "-0044-03-15"},
                      {"12345-1", "+12345-01-01"},
                      {"2023-02-29", "refused"},
                      {"24-01-01", "refused"},
                      {"2024-01 x", "refused"}});
}

TEST(Text, Timestamps) {
  expect_casts(timestamp,
               {{"2024-01-01T1:2", "2024-01-01 01:02:00"},
                {"2024-01-01 00:00:00.1234567", "2024-01-01 00:00:00.123456"},
                {"2024-01-01 00:00:00Z", "2024-01-01 01:00:00"},
                {"2024-01-01 00:00:00 GMT-8", "2024-01-01 09:00:00"},
                {"2024-03-31 02:30:00", "2024-03-31 03:30:00"},
                {"2024-01-01 24:00:00", "refused"},
                {"2024-01-01 00:00:00 Nowhere", "refused"}},
               *parse_time_zone("Europe/Paris"));
  expect_casts(timestamp_ntz,
               {{"2024-01-01 00:00:00+05:00", "2024-01-01 00:00:00"}, {"10:00", "refused"}});
}

TEST(Text, ATimeZoneIsNeverAPath) {
  for (const char* name : {"", "+19:00", "/etc/localtime", "Europe/../UTC", "file:UTC"}) {
    EXPECT_FALSE(parse_time_zone(name)) << name;
  }
}

TEST(Text, Intervals) {
  expect_casts(year_month_interval,
               {{"-1-2", "INTERVAL '-1-2' YEAR TO MONTH"},
                {"interval -'-1-2' year to month", "INTERVAL '1-2' YEAR TO MONTH"},
                {"1-12", "refused"},
                {"INTERVAL '1' YEAR", "refused"}});
  expect_casts(DataType::interval(IntervalUnit::minute, IntervalUnit::second),
               {{"100:2.50", "INTERVAL '100:02.5' MINUTE TO SECOND"}, {"1:60", "refused"}});
  EXPECT_EQ(display_text(Value::of_integer(day_time_interval, -90'000'500'000), utc),
            "-1 01:00:00.500000000");
}

TEST(Text, NestedValues) {
  const DataType list = DataType::array(string);
  const DataType map = DataType::map(integer, list);
  const Value words = Value::of_parts(list, {"it's", Value::null(string)});
  const Value entries =
      Value::of_parts(map, {Value::of_parts(map.element(), {2, words}),
                            Value::of_parts(map.element(), {1, Value::null(list)})});
  const Value value = Value::of_parts(DataType::structure({{"m", map}}), {entries});
  EXPECT_EQ(cast_text(value, utc), "{{2 -> [it's, null], 1 -> null}}");
  EXPECT_EQ(display_text(value, utc), R"({"m":{1:null,2:["it's",null]}})");
  EXPECT_EQ(to_string(value), R"(NAMED_STRUCT('m', MAP(2, ARRAY('it\'s', NULL), 1, NULL)))");
}

}  // namespace
}  // namespace graft::test
