#include <map>

#include "graft/tests/operators/testing.h"

namespace graft::test {
namespace {

// The input has a row number, a string, and then the keys.
constexpr size_t first_key = 2;

struct Totals {
  int64_t strings = 0;
  Value sum = Value::null(TypeId::bigint);
  Value greatest = Value::null(TypeId::string);
};

class AggregateTest : public OperatorTest {
 protected:
  void check(size_t size, std::vector<std::vector<Column>> sources) {
    sources.insert(sources.begin(), pools(TypeId::string, 500));
    const Input input = table(size, sources);
    const Exprs keys(input.columns.begin() + first_key, input.columns.end());
    const auto aggregate = [&](const char* name, size_t column) {
      return new_alias(call(name, {input.columns[column]}, context()), name, context());
    };
    const Physical plan = HashAggregateExec(
        keys, Exprs{aggregate("count", 1), aggregate("sum", 0), aggregate("max", 1)}, input.plan);

    std::map<Values, Totals, decltype(&sql_less)> groups(sql_less);
    if (keys.empty()) groups[{}];
    for (const Values& row : input.rows) {
      Totals& totals = groups[{row.begin() + first_key, row.end()}];
      totals.strings += !row[1].is_null();
      totals.sum = row[0].integer() + (totals.sum.is_null() ? 0 : totals.sum.integer());
      if (compare(row[1], totals.greatest) > 0) totals.greatest = row[1];
    }

    Table actual = run(plan);
    std::ranges::sort(actual, sql_less);
    ASSERT_EQ(actual.size(), groups.size()) << outline(plan);
    for (auto row = actual.begin(); const auto& [key, totals] : groups) {
      Values expected = key;
      expected.insert(expected.end(), {totals.strings, totals.sum, totals.greatest});
      // Either of 0.0 and -0.0 may stand for their group.
      ASSERT_FALSE(sql_less(*row, expected) || sql_less(expected, *row))
          << testing::PrintToString(*row) << " in place of " << testing::PrintToString(expected);
      ++row;
    }
  }

  // Small integers without NULLs, in ranges that differ from pool to pool.
  static std::vector<Column> narrow_pools(int64_t start) {
    std::vector<Column> pools;
    for (const int64_t shift : {0, 3, 40, 900}) {
      auto pool = new_column(TypeId::bigint, 20);
      auto* slots = pool->allocate_data<int64_t>(pool->size);
      for (int i = 0; i < 20; ++i) slots[i] = start + shift + i;
      pool->bounds = {slots[0], slots[19]};
      pools.push_back(pool);
    }
    return pools;
  }
};

TEST_P(AggregateTest, WithoutKeys) {
  for (const size_t size : {0, 1, 100, 20000}) check(size, {});
}

TEST_P(AggregateTest, EveryTypeOfKey) {
  for (const DataType type : key_types()) {
    check(0, {pools(type, 5)});
    check(2000, {pools(type, 30)});
    check(500, {pools(type, 4), pools(any_of(key_types()), 4), pools(any_of(key_types()), 2)});
  }
}

TEST_P(AggregateTest, KeysInANarrowRange) {
  for (const int64_t start : {int64_t{-10}, INT64_MIN, INT64_MAX - 919}) {
    check(30000, {narrow_pools(start)});
    check(30000, {narrow_pools(start), pools(TypeId::boolean, 5)});
  }
}

// So many, and so seldom repeated, that a worker forgets its groups on the way.
TEST_P(AggregateTest, ManyGroups) {
  const auto many = [&](DataType type) {
    Values values = random_.values(type, 3000);
    std::erase_if(values, [](const Value& value) { return value.is_null(); });
    return std::vector{column_of(type, values)};
  };
  check(40000 * GetParam() + 20000, {many(TypeId::bigint), many(TypeId::float64)});
}

INSTANTIATE_TEST_SUITE_P(Workers, AggregateTest, testing::Values(1, 3));

}  // namespace
}  // namespace graft::test
