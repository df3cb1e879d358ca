// Random expressions over columns in random encodings: compiled loops agree with the interpreter.

#include <gtest/gtest.h>

#include <map>
#include <optional>

#include "graft/runtime/loops/loops.h"
#include "graft/session/session.h"
#include "graft/tests/algebra/random_data.h"

namespace graft {
namespace {

using test::RandomData;
using test::Values;

// {b}, {i}, {m}, {f} and {s} stand for a boolean, an integer, a decimal, a double and a string.
const std::map<char, std::vector<std::string>> leaves = {
    {'b', {"b", "b", "true", "CAST(NULL AS BOOLEAN)"}},
    {'i', {"i", "l", "t", "0", "3"}},
    {'m', {"m", "w", "m", "1.5"}},
    {'f', {"f", "f", "0.5D"}},
    {'s', {"s", "s", "'a'", "'a literal that is not inline'"}}};
const std::map<char, std::vector<std::string>> forms = {
    {'b',
     {"({b} AND {b})", "({b} OR {b})", "(NOT {b})", "({i} < {i})", "({m} >= {m})", "({f} = {f})",
      "({s} < {s})", "({s} <=> {s})", "({i} IS NULL)", "({s} LIKE '%ab_')", "({i} IN (0, 1, {i}))",
      "({i} IN (-4, -3, -2, -1, 0, 1, 2, 3, 4, NULL))", "contains({s}, {s})"}},
    {'i',
     {"({i} + {i})", "({i} % {i})", "try_multiply({i}, {i})", "length({s})", "coalesce({i}, {i})",
      "if({b}, {i}, {i})", "try_cast({m} AS INT)", "greatest({i}, {i})", "size(array({i}, {i}))"}},
    {'m',
     {"({m} + {m})", "({m} * {m})", "try_divide({m}, {m})", "round({m}, 1)", "nullif({m}, {m})",
      "try_cast({i} AS DECIMAL(9, 2))"}},
    {'f', {"({f} * {f} + {f})", "({i} / {i})", "sqrt({f})", "CAST({m} AS DOUBLE)"}},
    {'s',
     {"concat({s}, {s})", "substring({s}, 2, 20)", "CAST({m} AS STRING)", "coalesce({s}, {s})",
      "CASE WHEN {b} THEN {s} WHEN {b} THEN {s} END"}}};

const Schema schema = {{"b", TypeId::boolean},          {"t", TypeId::smallint},
                       {"i", TypeId::integer},          {"l", TypeId::bigint},
                       {"m", DataType::decimal(12, 2)}, {"w", DataType::decimal(30, 4)},
                       {"f", TypeId::float64},          {"s", TypeId::string}};

class NoRows : public Relation {
 public:
  const Schema& schema() const override { return graft::schema; }
  std::unique_ptr<Scanner> scan(const ScanRequest&) const override { return nullptr; }
};

class OnlyTask : public Task {
 public:
  size_t worker() const override { return 0; }
  uint64_t morsel() const override { return 0; }
  double progress() const override { return 0; }
  size_t morsel_count() const override { return 1; }
  void stop_after_this() override {}
  void stop_now() override {}
  void at_end(std::function<void(Task&)> /*step*/) override {}
  bool wants_more() override { return true; }
};

class Tiers : public testing::Test {
 protected:
  // What a loop gives for some rows.
  using Loop = std::function<Values(const Batch&, Selection)>;
  using MakeLoop = std::function<Loop(const Exprs&, const Attributes&, Context&)>;

  Tiers() { session_.register_table("r", std::make_shared<NoRows>()); }

  std::string expression(char type, int depth) {
    const auto& choices = (depth == 0 || random_.below(6) == 0 ? leaves : forms).at(type);
    return filled(choices[random_.below(choices.size())], depth - 1);
  }
  std::string filled(std::string text, int depth) {
    for (size_t at = text.find('{'); at != std::string::npos; at = text.find('{', at)) {
      text.replace(at, 3, expression(text[at + 1], depth));
    }
    return text;
  }

  // Each loop meets batches in several encodings, so that its code has to be widened.
  void compare(const std::string& columns, const MakeLoop& make) {
    SCOPED_TRACE(columns);
    const Plan plan = session_.query("SELECT " + columns + " FROM r").analyzed();
    const auto aggregates = collect(plan, Aggregate);
    const Exprs exprs = aggregates.empty() ? plan.as(Project)->columns : aggregates[0]->aggregates;
    const Attributes input = collect(plan, Scan)[0]->output;
    session_.set("graft.codegen", "never");
    const Job interpreting = session_.start();
    session_.set("graft.codegen", "always");
    const Job compiling = session_.start();
    const Loop interpreted = make(exprs, input, interpreting.context());
    const Loop compiled = make(exprs, input, compiling.context());

    for (int round = 0; round < 3; ++round) {
      Batch batch{{}, 40};
      for (const Field& field : schema) batch.columns.push_back(random_.column(field.type, 40));
      expect_same(interpreted, compiled, batch, Selection::all(40));
      // One at a time, or a single failing row would hide the rest.
      for (uint32_t row = 0; row < 40; ++row) expect_same(interpreted, compiled, batch, {&row, 1});
    }
  }

  void expect_same(const Loop& expected, const Loop& actual, const Batch& batch, Selection rows) {
    const auto outcome = [&](const Loop& loop) -> std::optional<std::string> {
      try {
        return testing::PrintToString(loop(batch, rows));
      } catch (const Error&) {
        return std::nullopt;
      }
    };
    const auto wanted = outcome(expected);
    ASSERT_EQ(outcome(actual), wanted);
    ++(wanted ? answers_ : errors_);
  }

  void TearDown() override {
    EXPECT_GT(errors_, 0);
    EXPECT_GT(answers_, errors_);
  }

  Session session_;
  RandomData random_{7};
  OnlyTask task_;
  int answers_ = 0;
  int errors_ = 0;
};

TEST_F(Tiers, AgreeOnProjections) {
  const auto make = [&](const Exprs& values, const Attributes& input, Context& context) -> Loop {
    return [this, project = Projector(values, input, context)](const Batch& batch, Selection rows) {
      Values all;
      for (const Column& column : project(task_, batch, rows).columns) {
        std::ranges::copy(test::values_of(column), std::back_inserter(all));
      }
      return all;
    };
  };
  for (int i = 0; i < 50; ++i) {
    compare(expression("bimfs"[i % 5], 3) + ", " + expression("bimfs"[i / 10], 1), make);
  }
}

TEST_F(Tiers, AgreeOnFilters) {
  const auto make = [&](const Exprs& values, const Attributes& input, Context& context) -> Loop {
    return
        [this, select = Selector(values[0], input, context)](const Batch& batch, Selection rows) {
          RowBuffer buffer;
          const Selection kept = select(task_, batch, rows, buffer);
          Values numbers;
          for (size_t i = 0; i < kept.size; ++i) numbers.emplace_back(int64_t{kept[i]});
          return numbers;
        };
  };
  for (int i = 0; i < 40; ++i) compare(filled("{b} AND {i} div {i} < {i} AND {b}", i % 3), make);
}

TEST_F(Tiers, AgreeOnAggregates) {
  for (int i = 0; i < 20; ++i) {
    const size_t count = 1 + i % 2;
    const auto make = [&](const Exprs& calls, const Attributes& input, Context& context) -> Loop {
      const auto groups = count == 1 ? Updater::Groups::one : Updater::Groups::many;
      return [this, count, update = Updater(calls, groups, input, context)](const Batch& batch,
                                                                            Selection rows) {
        std::vector<std::byte> states(count * update.states_size());
        std::vector<std::byte*> group_of(std::max(rows.size, count));
        for (size_t k = 0; k < group_of.size(); ++k) {
          group_of[k] = &states[k % count * update.states_size()];
        }
        Arena arena;
        update(task_, batch, rows, group_of.data(), arena);
        Values all;
        for (const auto& [accumulator, offset] : update.slots()) {
          const Column results = accumulator->finish({{group_of.data(), count}, offset});
          std::ranges::copy(test::values_of(results), std::back_inserter(all));
        }
        return all;
      };
    };
    compare(filled("sum({m}), count(*) FILTER (WHERE {b}), max({s}), avg({i}) FILTER (WHERE {b}), "
                   "count({f}, {i}), min(array({i}))",
                   1),
            make);
  }
}

}  // namespace
}  // namespace graft
