
#include <string>

#include "graft/algebra/data/text.h"
#include "graft/tests/functions/library.h"

namespace graft {
namespace {

// One group's state, at an address that is aligned to 8 but not to 16.
class Group {
 public:
  explicit Group(const Accumulator& accumulator)
      : memory_(accumulator.state_size() / sizeof(Int128) + 2),
        state_(reinterpret_cast<std::byte*>(memory_.data()) + 8) {}

  std::byte* state() const { return state_; }
  States states() const { return {{&state_, 1}}; }

 private:
  std::vector<Int128> memory_;
  std::byte* state_;
};

class AccumulatorTest : public LibraryTest {
 protected:
  // However the rows reach a state, the result is the same.
  void expect_result(std::string_view name, DataType type, const ValueList& values,
                     std::string_view expected) {
    SCOPED_TRACE(fmt::format("{}({})", name, to_string(type)));
    const auto bound = bind_accumulator(call(name, {input(0, type)}, context), context);
    const Accumulator& accumulator = *bound;
    const Column column = column_of(type, values);
    const auto result = [&](const Group& group) {
      return display_text(value_at(accumulator.finish(group.states()), 0), absl::UTCTimeZone());
    };
    Arena arena;

    const Group whole(accumulator);
    accumulator.update_one({&column, 1}, column->size, whole.state(), arena);
    EXPECT_EQ(result(whole), expected);

    for (size_t split = 0; split <= column->size; ++split) {
      const Group merged(accumulator);
      for (const Column& part :
           {slice(column, 0, split), slice(column, split, column->size - split)}) {
        const Group loaded(accumulator);
        accumulator.load(saved_state(accumulator, part), loaded.state(), arena);
        accumulator.merge(merged.states(), loaded.states(), arena);
      }
      EXPECT_EQ(result(merged), expected) << "split at " << split;
    }

    if (const auto row_call = accumulator.row_call()) {
      const Group by_rows(accumulator);
      for (size_t row = 0; row < column->size; ++row) {
        const void* slot = column->slots<char>() + row * slot_size(type.storage());
        if (!column->is_null(row))
          row_call->entry(row_call->prepared, &arena, by_rows.state(), &slot);
      }
      EXPECT_EQ(result(by_rows), expected);
    }
  }

  static std::string saved_state(const Accumulator& accumulator, const Column& column) {
    Arena arena;
    const Group group(accumulator);
    const std::vector<std::byte*> groups(column->size, group.state());
    accumulator.update({&column, 1}, {groups}, arena);
    std::string saved;
    accumulator.save(group.state(), saved);
    return saved;
  }
};

TEST_F(AccumulatorTest, Integers) {
  const ValueList values = {-3, Value(), 5, -2};
  expect_result("count", TypeId::integer, values, "3");
  expect_result("sum", TypeId::integer, values, "0");
  expect_result("sum", TypeId::integer, {-1, -2}, "-3");
  expect_result("sum", TypeId::integer, {Value()}, "NULL");
  expect_result("avg", TypeId::integer, {1, Value(), 2}, "1.5");
  expect_result("min", TypeId::integer, {4, Value(), 2}, "2");
  expect_result("max", TypeId::integer, {-4, Value(), -2}, "-2");
  expect_result("collect_list", TypeId::integer, values, "[-3,5,-2]");
}

TEST_F(AccumulatorTest, OnlyTheWholeTotalHasToFit) {
  expect_result("sum", TypeId::bigint, {INT64_MAX, INT64_MAX, -INT64_MAX}, "9223372036854775807");

  const DataType wide = DataType::decimal(38, 0);
  const std::string nines(38, '9');
  const Int128 most = parse_decimal(nines, 38, 0).value();
  const Value up = Value::of_integer(wide, most);
  const Value down = Value::of_integer(wide, -most);
  expect_result("sum", wide, {up, up, up, down, down}, nines);
  expect_result("min", wide, {up, down}, "-" + nines);
}

TEST_F(AccumulatorTest, VarianceSurvivesALargeMean) {
  expect_result("var_pop", TypeId::float64, {1e15, 1e15 + 2, 1e15 + 4, 1e15 + 6}, "5.0");
}

TEST_F(AccumulatorTest, Strings) {
  const ValueList values = {Value(), "middle, and not held inline", "", "z", Value()};
  expect_result("min", TypeId::string, values, "");
  expect_result("max", TypeId::string, values, "z");
  expect_result("first", TypeId::string, values, "NULL");
  expect_result("last", TypeId::string, {"a", values[1]}, values[1].bytes());
}

TEST_F(AccumulatorTest, NestedValues) {
  const DataType type = DataType::array(TypeId::string);
  const ValueList values = {Value::of_parts(type, {"b"}), Value(),
                            Value::of_parts(type, {"a", Value::null(TypeId::string)})};
  expect_result("count", type, values, "2");
  expect_result("min", type, values, R"(["a",null])");
  expect_result("max", type, values, R"(["b"])");
  expect_result("collect_list", type, values, R"([["b"],["a",null]])");
}

}  // namespace
}  // namespace graft
