#include <gtest/gtest.h>

#include <memory>

#include "graft/tests/algebra/random_data.h"

namespace graft::test {
namespace {

// Calls check(random, type) several times for each type.
template <class Check>
void for_all_types(Check check) {
  RandomData random(1);
  for (const DataType type : all_types()) {
    SCOPED_TRACE(to_string(type));
    for (int round = 0; round < 20; ++round) check(random, type);
  }
}

TEST(Column, BuilderGivesBackWhatItWasGiven) {
  for_all_types([](RandomData& random, DataType type) {
    const Values values = random.values(type, random.below(40));
    EXPECT_EQ(values_of(column_of(type, values)), values);
  });
}

TEST(Column, BuilderCopiesAnyEncodingAndCanBeUsedAgain) {
  for_all_types([](RandomData& random, DataType type) {
    ColumnBuilder builder(type);
    for (int use = 0; use < 2; ++use) {
      Column source = random.column(type, random.below(40));
      const Values expected = values_of(source);
      for (size_t row = 0; row < source->size; ++row) builder.append(*source, row);
      source.reset();
      EXPECT_EQ(values_of(builder.finish()), expected);
    }
  });
}

TEST(Column, TakeAndFlattenPickRows) {
  for_all_types([](RandomData& random, DataType type) {
    Column column = random.column(type, 1 + random.below(40));
    const auto rows = random.rows(1 + random.below(60), column->size);
    Values expected;
    for (const uint32_t row : rows) expected.push_back(value_at(column, row));

    const Column taken = take(column, {rows.data(), rows.size()});
    const Column flat = flatten(column, {rows.data(), rows.size()});
    EXPECT_EQ(taken->encoding, column->encoding);
    EXPECT_EQ(taken->bounds, column->bounds);
    EXPECT_EQ(flat->encoding, Encoding::plain);
    column.reset();
    EXPECT_EQ(values_of(taken), expected);
    EXPECT_EQ(values_of(flat), expected);
  });
}

TEST(Column, SlicesConcatenateInOrder) {
  for_all_types([](RandomData& random, DataType type) {
    std::vector<Column> pieces(1 + random.below(16));
    Values expected;
    for (Column& piece : pieces) {
      const Column column = random.column(type, 20);
      const size_t offset = random.below(10);
      piece = slice(column, offset, random.below(11));
      for (size_t i = 0; i < piece->size; ++i) expected.push_back(value_at(column, offset + i));
    }
    const Column whole = concatenate(pieces);
    pieces.clear();
    EXPECT_EQ(whole->encoding, Encoding::plain);
    EXPECT_EQ(values_of(whole), expected);
  });
}

TEST(Column, RepeatGivesOneRowManyTimes) {
  for_all_types([](RandomData& random, DataType type) {
    const Column column = random.column(type, 5);
    const Value value = value_at(column, 3);
    EXPECT_EQ(values_of(repeat(column, 3, 7)), Values(7, value));
    EXPECT_EQ(values_of(repeat(value, 7)), Values(7, value));
  });
}

TEST(Column, RowsCompareAsTheirValuesDo) {
  for_all_types([](RandomData& random, DataType type) {
    const Column a = random.column(type, 20);
    const Column b = random.column(type, 20);
    for (size_t row = 0; row < 20; ++row) {
      EXPECT_TRUE(compare_rows(*a, row, *b, row) == compare(value_at(a, row), value_at(b, row)));
      EXPECT_TRUE(compare_rows(*a, row, *a, row) == 0);
    }
  });
}

TEST(Column, TakeOfListsSharesTheirElements) {
  const Column lists = RandomData(2).column(DataType::array(TypeId::string), 10);
  const uint32_t rows[] = {7, 2};
  EXPECT_EQ(take(lists, {rows, 2})->children[0], lists->children[0]);
}

TEST(Column, MergingAgainAndAgainLetsGoOfOldStrings) {
  const auto budget = std::make_shared<MemoryBudget>(size_t{1} << 20);
  const MemoryBudget::Use use(budget);
  const Value first(std::string(100, 'a'));
  const uint32_t rows[] = {0, 2};
  Column best = column_of(TypeId::string, {first, first});
  for (int round = 0; round < 5000; ++round) {
    const Column pieces[] = {best, column_of(TypeId::string, {std::string(100, 'b')})};
    best = take(slice(concatenate(pieces), 0, 3), {rows, 2});
  }
  EXPECT_EQ(value_at(best, 0), first);
  EXPECT_LT(budget->used(), 100'000U);
}

TEST(Value, EqualityIsIdentityButOrderIsSql) {
  EXPECT_NE(Value(0.0), Value(-0.0));
  EXPECT_EQ(Value(double{NAN}), Value(-double{NAN}));
  EXPECT_EQ(Value(double{NAN}).hash(), Value(-double{NAN}).hash());
  EXPECT_NE(Value(1), Value(int64_t{1}));
  EXPECT_NE(Value::null(TypeId::integer), Value());
  EXPECT_TRUE(compare(0.0, -0.0) == 0);
  EXPECT_TRUE(compare(double{INFINITY}, double{NAN}) < 0);
  EXPECT_TRUE(compare(Value::null(TypeId::integer), INT32_MIN) < 0);
  EXPECT_TRUE(compare("z", "\xC3\xA9") < 0);
}

}  // namespace
}  // namespace graft::test
