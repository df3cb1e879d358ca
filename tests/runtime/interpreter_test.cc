#include <atomic>
#include <memory>

#include "graft/algebra/interfaces/function.h"
#include "graft/tests/runtime/interpreter_testing.h"

namespace graft::testing {
namespace {

constexpr int deep = 100'000;

// The identity, which counts the rows that it is given.
struct Counter final : ScalarFunction {
  struct Counting final : Kernel {
    explicit Counting(std::atomic<size_t>& seen) : seen(seen) {}
    Column run(std::span<const Column> arguments, size_t rows) const override {
      seen += rows;
      return arguments[0];
    }
    std::atomic<size_t>& seen;
  };

  explicit Counter(bool deterministic) : deterministic(deterministic) {}
  Signature resolve(std::span<const Expr> arguments) const override {
    const DataType type = type_of(arguments[0]);
    return {{type}, type, true, false, false, false, deterministic};
  }
  std::shared_ptr<const Kernel> bind(const Binding& /*binding*/) const override {
    return std::make_shared<Counting>(seen);
  }

  bool deterministic;
  mutable std::atomic<size_t> seen{0};
};

Expr counted(const std::shared_ptr<Counter>& counter, const Expr& expr) {
  return Call(FunctionRef("counted", counter), Exprs{expr});
}

Expr choose(const Expr& condition, const Expr& result, const Expr& otherwise) {
  return CaseWhen(Exprs{When(condition, result)}, otherwise);
}

class InterpreterTest : public InterpreterFixture {
 protected:
  const Value null = Value::null(TypeId::integer);
  const Value unknown = Value::null(TypeId::boolean);
  const Expr a = InputColumn(0, TypeId::integer);
  const Expr b = InputColumn(1, TypeId::integer);
  const Batch batch{{column_of(TypeId::integer, {0, 1, 2, null, 7}),
                     column_of(TypeId::integer, {5, 0, 2, 0, null})},
                    5};
  const Expr fails_on_zero_b = EqualTo(Remainder(Literal(4), b), Literal(0));
};

TEST_F(InterpreterTest, GivesOneValueForEachChosenRow) {
  const Rows rows = {1, 2, 4};
  const Interpreter sum(Alias(Add(a, b), "sum", 1), context_);
  EXPECT_EQ(evaluate(sum, batch, {rows.data(), rows.size()}), (Values{1, 4, null}));
  EXPECT_EQ(evaluate(sum, batch, {}), Values{});
}

TEST_F(InterpreterTest, AnErrorHasTheOriginOfTheNodeThatFailed) {
  const Origin origin{1, 10, 15};
  try {
    evaluate(Add(Remainder(a, b).at(origin), Literal(1)).at({1, 10, 19}), batch);
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.origin(), origin);
  }
}

TEST_F(InterpreterTest, AConjunctThatCanFailSeesOnlyWhatEarlierOnesKeep) {
  EXPECT_EQ(select(And(GreaterThan(a, Literal(1)), fails_on_zero_b), batch), Rows{2});
  EXPECT_THROW(select(And(fails_on_zero_b, GreaterThan(a, Literal(1))), batch), Error);
}

TEST_F(InterpreterTest, PassOnErrorKeepsTheRowsThatFail) {
  EXPECT_EQ(evaluate(PassOnError(fails_on_zero_b), batch),
            (Values{false, true, true, true, unknown}));
}

TEST_F(InterpreterTest, PassOnErrorDropsNoRowThatFailsAmongMany) {
  Values divisors;
  for (int i = 0; i < 4000; ++i) divisors.emplace_back(i % 4);
  const Column column = column_of(TypeId::integer, divisors);
  const Rows kept = select(PassOnError(fails_on_zero_b), {{column, column}, divisors.size()});
  EXPECT_EQ(std::ranges::count_if(kept, [](uint32_t row) { return row % 4 != 3; }), 3000);
}

TEST_F(InterpreterTest, EqualSubexpressionsAreComputedOnceForEachRow) {
  const auto counter = std::make_shared<Counter>(true);
  const auto above = [&](int least) { return GreaterThan(a, Literal(least)); };
  const Expr sum = Add(choose(above(1), counted(counter, a), Literal(0)),
                       choose(above(0), counted(counter, a), Literal(0)));
  EXPECT_EQ(evaluate(sum, batch), (Values{0, 1, 4, 0, 14}));
  EXPECT_EQ(counter->seen, 3);

  counter->seen = 0;
  const Expr both =
      And(GreaterThan(counted(counter, a), b), LessThan(counted(counter, a), Literal(5)));
  EXPECT_EQ(select(both, batch), Rows{1});
  EXPECT_EQ(counter->seen, batch.size);
}

TEST_F(InterpreterTest, NondeterministicCallsAreNotMerged) {
  const auto counter = std::make_shared<Counter>(false);
  evaluate(Add(counted(counter, a), counted(counter, a)), batch);
  EXPECT_EQ(counter->seen, 2 * batch.size);
}

TEST_F(InterpreterTest, ATowerOfSharedNodesTakesLinearWork) {
  const Expr zero = Literal(0);
  Expr tower = a;
  for (int i = 0; i < 200; ++i) {
    tower = Subtract(
        Add(choose(GreaterThan(a, zero), tower, zero), choose(GreaterThan(b, zero), tower, zero)),
        choose(EqualTo(a, b), tower, zero));
  }
  EXPECT_EQ(evaluate(tower, batch), (Values{0, 1, 2, 0, 7}));

  Expr condition = GreaterThan(a, b);
  for (int i = 0; i < 200; ++i) condition = Or(And(condition, condition), condition);
  EXPECT_EQ(select(condition, batch), Rows{1});
}

TEST_F(InterpreterTest, LongChainsOfOrAndAnd) {
  Expr any = EqualTo(a, Literal(-1));
  Expr all = GreaterThan(a, Literal(-1));
  for (int i = 1; i < deep; ++i) {
    any = Or(any, EqualTo(a, Literal(2 * i)));
    all = And(Not(EqualTo(a, Literal(2 * i))), all);
  }
  EXPECT_EQ(evaluate(any, batch), (Values{false, false, true, unknown, false}));
  EXPECT_EQ(select(any, batch), Rows{2});
  EXPECT_EQ(select(all, batch), (Rows{0, 1, 4}));
}

TEST_F(InterpreterTest, LongChainsOfAdditions) {
  Expr left_deep = a;
  Expr right_deep = a;
  for (int i = 1; i < deep; ++i) {
    left_deep = Add(left_deep, a);
    right_deep = Add(a, right_deep);
  }
  const Values expected = {0, deep, 2 * deep, null, 7 * deep};
  EXPECT_EQ(evaluate(left_deep, batch), expected);
  EXPECT_EQ(evaluate(right_deep, batch), expected);
}

TEST_F(InterpreterTest, DeeplyNestedCasesAndAnErrorFromTheirDepths) {
  const auto nest = [&](Expr inner) {
    for (int i = 0; i < deep / 4; ++i) inner = choose(EqualTo(a, Literal(i)), Literal(-i), inner);
    return inner;
  };
  EXPECT_EQ(evaluate(nest(Literal(1)), batch), (Values{0, -1, -2, 1, -7}));
  EXPECT_THROW(evaluate(nest(Remainder(Literal(1), b)), batch), Error);
}

TEST_F(InterpreterTest, ADictionaryIsTestedOnceWhenEnoughRowsHaveUsedIt) {
  Values entries;
  for (int i = 0; i < 1000; ++i) entries.emplace_back(i);
  const auto coded = new_column(TypeId::integer, 400);
  coded->encoding = Encoding::dictionary;
  coded->code_size = 2;
  coded->dictionary = column_of(TypeId::integer, entries);
  std::fill_n(coded->allocate_data<uint16_t>(coded->size), coded->size, 7);

  const auto counter = std::make_shared<Counter>(true);
  const Interpreter filter(EqualTo(counted(counter, a), Literal(7)), context_);
  for (int i = 0; i < 100; ++i) {
    ASSERT_EQ(select(filter, {{coded}, coded->size}, Selection::all(coded->size)).size(), 400);
  }
  EXPECT_EQ(counter->seen, 2 * 400 + 1000 + 1);  // two batches, then the entries and NULL
}

TEST_F(InterpreterTest, SaysWhichConjunctsHaveAFastFilter) {
  EXPECT_TRUE(has_fast_filter(LessThan(a, Literal(3))));
  EXPECT_TRUE(has_fast_filter(Or(IsNull(a), Not(LessThan(a, b)))));
  EXPECT_FALSE(has_fast_filter(EqualTo(Remainder(a, Literal(2)), Literal(0))));
  EXPECT_FALSE(has_fast_filter(fails_on_zero_b));
}

TEST_F(InterpreterTest, FoldsConstants) {
  EXPECT_EQ(constant_evaluator().evaluate(Add(Literal(1), Literal(2)), context_), Value(3));
  EXPECT_THROW(constant_evaluator().evaluate(Negate(Literal(INT32_MIN)), context_), Error);
}

}  // namespace
}  // namespace graft::testing
