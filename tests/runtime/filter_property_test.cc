// Random conditions on random columns: select() and evaluate() must agree with a row-by-row model.

#include <hwy/targets.h>

#include <cmath>
#include <limits>
#include <optional>
#include <random>

#include "graft/tests/runtime/interpreter_testing.h"

namespace graft::testing {
namespace {

using Truth = std::optional<bool>;

Value operand(const Expr& expr, const Values& row) {
  if (const auto* literal = expr.as(Literal)) return literal->value;
  return row[expr.as(InputColumn)->index];
}

Truth compared(const Expr& comparison, const Value& left, const Value& right) {
  const auto order = compare(left, right);
  if (comparison.is(EqualNullSafe)) return order == 0;
  if (left.is_null() || right.is_null()) return std::nullopt;
  if (comparison.is(LessThan)) return order < 0;
  if (comparison.is(LessThanOrEqual)) return order <= 0;
  if (comparison.is(GreaterThan)) return order > 0;
  return comparison.is(GreaterThanOrEqual) ? order >= 0 : order == 0;
}

Truth connected(Truth left, Truth right, bool decisive) {
  if (left == decisive || right == decisive) return decisive;
  return left && right ? left : std::nullopt;
}

Truth model(const Expr& expr, const Values& row) {
  if (const auto* sides = expr.as(Comparison)) {
    return compared(expr, operand(sides->left, row), operand(sides->right, row));
  }
  if (const auto* sides = expr.as(Connective)) {
    return connected(model(sides->left, row), model(sides->right, row), expr.is(Or));
  }
  if (const auto* test = expr.as(NullTest)) {
    return operand(test->child, row).is_null() == expr.is(IsNull);
  }
  if (const auto* negation = expr.as(Not)) {
    const Truth truth = model(negation->child, row);
    return truth ? Truth(!*truth) : truth;
  }
  const Value value = operand(expr.as(In)->value, row);
  Truth found = false;
  for (const Expr& candidate : expr.as(In)->candidates) {
    found = connected(found, compared(expr, value, operand(candidate, row)), true);
  }
  return found;
}

// Makes the cases for one type, from a few neighbouring values and its extremes.
class Generator {
 public:
  static constexpr uint32_t column_count = 3;

  explicit Generator(uint32_t seed) : random_(seed) {
    type_ = pick<DataType>({TypeId::tinyint, TypeId::smallint, TypeId::integer, TypeId::bigint,
                            TypeId::bigint, TypeId::float32, TypeId::float64, TypeId::string});
    spread_ = pick<int64_t>({4, 40, 250, 60'000, 3'000'000'000});
    centre_ = pick<int64_t>({0, -spread_ / 2, 20'000, INT64_MIN, INT64_MAX - spread_});
  }

  Expr condition(int depth) {
    if (depth == 0 || chance(30)) return test();
    if (chance(20)) return Not(condition(depth - 1));
    const Expr left = condition(depth - 1);
    const Expr right = condition(depth - 1);
    return chance(60) ? And(left, right) : Or(left, right);
  }

  Batch batch() {
    Batch made{.size = chance(10) ? batch_capacity : 1 + below(300)};
    for (uint32_t i = 0; i < column_count; ++i) made.columns.push_back(column(made.size));
    return made;
  }

  std::optional<Rows> rows(size_t size) {
    if (chance(40)) return std::nullopt;
    const int percent = pick({1, 10, 90});
    Rows chosen;
    for (uint32_t row = 0; row < size; ++row) {
      if (row == size / 2 || chance(percent)) chosen.push_back(row);
    }
    return chosen;
  }

 private:
  size_t below(size_t limit) { return random_() % limit; }
  bool chance(size_t percent) { return below(100) < percent; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  Value value(size_t extreme_percent) {
    const auto offset = static_cast<int64_t>(below(spread_));
    if (type_.is(TypeId::string)) return std::string(offset % 2 * 12, 'x') + std::to_string(offset);
    if (type_.is_floating()) {
      constexpr double infinity = std::numeric_limits<double>::infinity();
      const double odd = pick({0.0, -0.0, infinity, -infinity, std::nan(""), -std::nan("")});
      return Value::of_real(type_, chance(20) ? odd : static_cast<double>(offset % 64 - 2) / 4);
    }
    const Int128 limit = Int128{1} << (8 * slot_size(type_.storage()) - 1);
    const Int128 stored = chance(extreme_percent) ? pick({-limit, limit - 1}) : centre_ + offset;
    return Value::of_integer(type_, std::clamp(stored, -limit, limit - 1));
  }

  Expr input() { return InputColumn(below(column_count), type_); }
  Expr literal() { return Literal(chance(4) ? Value::null(type_) : value(10)); }

  Expr test() {
    if (chance(10)) return chance(50) ? IsNull(input()) : IsNotNull(input());
    if (chance(20)) {
      Exprs candidates(pick({1, 3, 20, 70}));
      for (Expr& candidate : candidates) candidate = chance(1) ? input() : literal();
      return In(input(), candidates);
    }
    Expr left = input();
    Expr right = chance(30) ? input() : literal();
    if (chance(30)) std::swap(left, right);
    return pick({EqualTo(left, right), EqualNullSafe(left, right), LessThan(left, right),
                 LessThanOrEqual(left, right), GreaterThan(left, right),
                 GreaterThanOrEqual(left, right)});
  }

  Column plain(size_t size) {
    const size_t extreme_percent = pick({0, 0, 5});
    Values values;
    for (size_t i = 0; i < size; ++i) values.push_back(value(extreme_percent));
    return column_of(type_, values);
  }

  void set_codes(ColumnData& column, uint64_t largest, const auto& code_of) {
    const int needed = largest > UINT16_MAX ? 4 : 1 + (largest > UINT8_MAX);
    column.code_size = std::max(needed, pick({1, 1, 2, 4}));
    auto* bytes = column.allocate_data<uint8_t>(column.size * column.code_size);
    for (size_t row = 0; row < column.size; ++row) {
      const uint64_t code = code_of(row);
      std::memcpy(bytes + row * column.code_size, &code, column.code_size);
    }
  }

  void bound_and_pack(ColumnData& column, const Column& values) {
    Bounds bounds = {INT64_MAX, INT64_MIN};
    for (size_t row = 0; row < column.size; ++row) {
      const int64_t stored = value_at(values, row).integer();
      bounds = {std::min(bounds.min, stored), std::max(bounds.max, stored)};
    }
    if (chance(60)) column.bounds = bounds;
    const Int128 span = Int128{bounds.max} - bounds.min;
    if (type_.is(TypeId::tinyint) || span > UINT32_MAX || chance(30)) return;
    column.encoding = Encoding::packed;
    column.base = bounds.min;
    set_codes(column, span, [&](size_t row) { return value_at(values, row).wide() - bounds.min; });
  }

  Column column(size_t size) {
    if (chance(8)) return repeat(chance(30) ? Value::null(type_) : value(10), size);
    auto made = new_column(type_, size);
    if (chance(type_.is(TypeId::string) ? 80 : 25)) {
      made->encoding = Encoding::dictionary;
      made->dictionary = plain(pick({1, 5, 200, 600}));
      const size_t entries = made->dictionary->size;
      set_codes(*made, entries - 1, [&](size_t /*row*/) { return below(entries); });
    } else {
      const Column values = plain(size);
      *made = *values;
      if (type_.is_integral()) bound_and_pack(*made, values);
    }
    if (chance(40)) std::generate_n(made->allocate_nulls(), size, [&] { return chance(20); });
    return made;
  }

  std::mt19937_64 random_;
  DataType type_;
  int64_t spread_ = 0;
  int64_t centre_ = 0;
};

class FilterProperty : public InterpreterFixture {
 protected:
  ~FilterProperty() override { hwy::SetSupportedTargetsForTest(0); }

  static void check(const Expr& condition, const Interpreter& interpreter, const Batch& batch,
                    Selection rows) {
    Values truths;
    Rows kept;
    for (size_t i = 0; i < rows.size; ++i) {
      Values row;
      for (const Column& column : batch.columns) row.push_back(value_at(column, rows[i]));
      const Truth truth = model(condition, row);
      truths.push_back(truth ? Value(*truth) : Value::null(TypeId::boolean));
      if (truth == true) kept.push_back(rows[i]);
    }
    ASSERT_EQ(select(interpreter, batch, rows), kept);
    ASSERT_TRUE(evaluate(interpreter, batch, rows) == truths);
  }
};

TEST_F(FilterProperty, AgreesWithTheModelOnEveryEncodingAndInstructionSet) {
  constexpr uint32_t seeds = 1500;
  const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  size_t fast = 0;
  for (uint32_t seed = 0; seed < seeds && !HasFailure(); ++seed) {
    hwy::SetSupportedTargetsForTest(targets[seed % targets.size()] | HWY_SSSE3);
    Generator generator(seed);
    const Expr condition = generator.condition(3);
    const Interpreter interpreter(condition, context_);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, to_string(condition)));
    for (int round = 0; round < 2; ++round) {
      const Batch batch = generator.batch();
      const auto rows = generator.rows(batch.size);
      fast += has_fast_filter(condition) ? 1 : 0;
      check(condition, interpreter, batch,
            rows ? Selection{rows->data(), rows->size()} : Selection::all(batch.size));
    }
  }
  EXPECT_GT(fast, seeds / 2);
}

}  // namespace
}  // namespace graft::testing
