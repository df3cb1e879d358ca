#include "graft/algebra/interfaces/kernel.h"

#include <dlfcn.h>

#include <array>

#include "graft/tests/functions/library.h"

namespace graft {
namespace {

using testing::ElementsAre;

const Value no_bigint = Value::null(TypeId::bigint);

struct Halve {
  static constexpr bool gives_null = true;

  Status operator()(int64_t& out, int64_t x) const {
    if (x < 0) return Status::null;
    out = x / 2;
    return x % 2 == 0 ? Status::ok : Status::failed;
  }
  static Error error(const Failure& failure) { return {"ODD", to_string(failure.arguments[0])}; }
};

class KernelTest : public LibraryTest {
 protected:
  KernelTest() {
    Module module("halving");
    define_function<Halve>(module, {"halve"}, {TypeId::bigint}, TypeId::bigint);
    define_function<Halve>(module, {"misdeclared"}, {TypeId::integer}, TypeId::bigint);
    registry.add(std::move(module));
  }

  Column halve(const Column& column) {
    return kernel("halve", {input(0, TypeId::bigint)})->run({&column, 1}, column->size);
  }

  static Column bigints(std::initializer_list<int64_t> numbers) {
    return column_of(TypeId::bigint, ValueList(numbers.begin(), numbers.end()));
  }

  static Column coded(Column dictionary, const std::vector<uint8_t>& codes) {
    auto column = new_column(dictionary->type, codes.size());
    column->encoding = Encoding::dictionary;
    column->code_size = 1;
    column->dictionary = std::move(dictionary);
    std::ranges::copy(codes, column->allocate_data<uint8_t>(codes.size()));
    return column;
  }

  // Each row through the entry for compiled code, which must agree with the loop.
  void expect_entry_agrees(std::string_view name, const std::vector<Column>& columns) {
    Exprs arguments;
    for (const Column& column : columns) arguments.push_back(input(0, column->type));
    const auto bound = kernel(name, arguments);
    const Column expected = flatten(bound->run(columns, columns[0]->size));
    const RowCall row_call = bound->row_call().value();
    Dl_info symbol{};
    ASSERT_TRUE(dladdr(reinterpret_cast<void*>(row_call.entry), &symbol) && symbol.dli_sname);

    Arena arena;
    for (size_t row = 0; row < expected->size; ++row) {
      std::vector<const void*> slots;
      for (const Column& column : columns) {
        slots.push_back(column->slots<char>() + row * slot_size(column->type.storage()));
      }
      auto result = new_column(expected->type, 1);
      const Status status =
          row_call.entry(row_call.prepared, &arena, result->allocate_data<Int128>(1), slots.data());
      ASSERT_EQ(status, expected->is_null(row) ? Status::null : Status::ok) << name << row;
      if (status == Status::ok) EXPECT_EQ(value_at(result, 0), value_at(expected, row)) << name;
    }
  }
};

TEST_F(KernelTest, DerivesTheSignaturesFlags) {
  const Expr halved = call("halve", {Literal(int64_t{2})}, context);
  EXPECT_TRUE(can_fail(halved));
  EXPECT_TRUE(nullable(halved));
  const Expr root = call("sqrt", {Literal(2.0)}, context);
  EXPECT_FALSE(can_fail(root));
  EXPECT_FALSE(nullable(root));
}

TEST_F(KernelTest, GivesNullOrRaisesForTheFirstRowThatFails) {
  EXPECT_THAT(values_of(halve(bigints({4, -1}))), ElementsAre(int64_t{2}, no_bigint));
  EXPECT_THAT([&] { halve(bigints({4, 3, 5})); }, testing::ThrowsMessage<Error>("3L"));
}

TEST_F(KernelTest, RaisesNothingForANullSlot) {
  auto column = std::make_shared<ColumnData>(*bigints({3, 8}));
  std::ranges::copy(std::array{1, 0}, column->allocate_nulls());
  EXPECT_THAT(values_of(halve(column)), ElementsAre(no_bigint, int64_t{4}));
}

TEST_F(KernelTest, ComputesConstantsOnceAndForNoRowsNotAtAll) {
  const Column halves = halve(repeat(Value(int64_t{6}), 2));
  EXPECT_EQ(halves->encoding, Encoding::constant);
  EXPECT_THAT(values_of(halves), ElementsAre(int64_t{3}, int64_t{3}));
  EXPECT_EQ(halve(repeat(Value(int64_t{3}), 0))->size, 0);
}

TEST_F(KernelTest, ComputesADictionaryByItsEntries) {
  const Column halves = halve(coded(bigints({2, 4}), {1, 0, 0, 1}));
  EXPECT_EQ(halves->encoding, Encoding::dictionary);
  EXPECT_EQ(values_of(halves), values_of(bigints({2, 1, 1, 2})));
}

TEST_F(KernelTest, RaisesOnlyForADictionaryEntryThatIsUsed) {
  EXPECT_EQ(values_of(halve(coded(bigints({2, 3}), {0, 0, 0, 0}))),
            values_of(bigints({1, 1, 1, 1})));
  EXPECT_THROW(halve(coded(bigints({2, 3}), {0, 0, 1, 0})), Error);
}

TEST_F(KernelTest, RefusesAStructThatDoesNotSuitItsSignature) {
  EXPECT_THROW(kernel("misdeclared", {input(0, TypeId::integer)}), Error);
}

TEST_F(KernelTest, ResultsKeepTheStringsOfArgumentsAlive) {
  std::weak_ptr<const void> bytes;
  Column trimmed;
  {
    const auto text = std::make_shared<std::string>(" longer than fits in a slot ");
    auto column = new_column(TypeId::string, 1);
    *column->allocate_data<StringRef>(1) = StringRef(*text);
    column->owners.push_back(text);
    bytes = text;
    trimmed = kernel("trim", {input(0, TypeId::string)})->run(std::array<Column, 1>{column}, 1);
  }
  ASSERT_FALSE(bytes.expired());
  EXPECT_THAT(values_of(trimmed), ElementsAre(Value("longer than fits in a slot")));
}

TEST_F(KernelTest, RowEntriesAgreeWithLoops) {
  const Column numbers = bigints({0, -7, INT64_MAX, INT64_MIN});
  const Column others = bigints({3, 0, 2, -1});
  for (const char* name : {"try_add", "try_multiply", "try_mod", "<", "&"}) {
    expect_entry_agrees(name, {numbers, others});
  }

  const DataType wide = DataType::decimal(38, 4);
  const Column decimals =
      column_of(wide, {Value::of_integer(wide, 0), Value::of_integer(wide, -12345),
                       Value::of_integer(wide, Int128{INT64_MAX} * INT64_MAX)});
  for (const char* name : {"try_add", "try_multiply", "try_divide", "try_mod"}) {
    expect_entry_agrees(name, {decimals, decimals});
  }

  const Column texts = column_of(TypeId::string, {"", "añb", "a string of more than twelve bytes"});
  expect_entry_agrees("concat", {texts, texts, texts});
  expect_entry_agrees("like", {texts, texts});
  expect_entry_agrees("upper", {texts});
}

}  // namespace
}  // namespace graft
