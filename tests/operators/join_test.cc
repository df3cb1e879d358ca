#include "graft/tests/operators/testing.h"

namespace graft::test {
namespace {

using enum JoinMode;

constexpr JoinMode all_modes[] = {inner,      probe_outer, build_outer, full, single, probe_semi,
                                  probe_anti, build_semi,  build_anti,  mark, mark_in};

// Each side has a row number, an integer for conditions, a payload, and then its keys.
constexpr size_t operand = 1;
constexpr size_t first_key = 3;

struct Shape {
  JoinMode mode;
  std::vector<DataType> keys;
  size_t probe_rows = 60;
  size_t build_rows = 40;
  size_t distinct = 8;
  bool null_safe = false;
  bool residual = false;  // probe.operand < build.operand
  bool test = false;      // probe.operand > build.operand
  bool filter = false;

  template <class... Modes>
  bool is(Modes... modes) const {
    return ((mode == modes) || ...);
  }
};

bool is_less(const Value& a, const Value& b) {
  return !a.is_null() && !b.is_null() && compare(a, b) < 0;
}

bool matches(const Shape& shape, const Values& probe, const Values& build) {
  for (size_t k = first_key; k < probe.size(); ++k) {
    if (compare(probe[k], build[k]) != 0 || (probe[k].is_null() && !shape.null_safe)) return false;
  }
  return !shape.residual || is_less(probe[operand], build[operand]);
}

Value mark_of(const Shape& shape, const Values& probe, const Table& build) {
  bool unknown = false;
  for (const Values& row : build) {
    if (shape.is(mark_in)) unknown |= probe[first_key].is_null() || row[first_key].is_null();
    if (!matches(shape, probe, row)) continue;
    if (!shape.test || is_less(row[operand], probe[operand])) return true;
    unknown |= probe[operand].is_null() || row[operand].is_null();
  }
  return unknown ? Value::null(TypeId::boolean) : Value(false);
}

Values joined(Values left, const Values& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

// Nested loops. Gives nothing where the join should fail.
std::optional<Table> reference_join(const Shape& shape, const Input& probe, const Input& build) {
  Values nulls;
  for (const AttributeRef& column : build.columns) nulls.push_back(Value::null(column->type));
  Table result;
  std::vector<bool> matched(build.rows.size());
  for (const Values& row : probe.rows) {
    size_t count = 0;
    for (size_t b = 0; b < build.rows.size(); ++b) {
      if (!matches(shape, row, build.rows[b])) continue;
      ++count;
      matched[b] = true;
      if (shape.mode <= single) result.push_back(joined(row, build.rows[b]));
    }
    if (shape.is(single) && count > 1) return std::nullopt;
    if (shape.is(probe_outer, full, single) && count == 0) result.push_back(joined(row, nulls));
    if (shape.is(count == 0 ? probe_anti : probe_semi)) result.push_back(row);
    if (shape.is(mark, mark_in)) result.push_back(joined(row, {mark_of(shape, row, build.rows)}));
  }
  for (size_t b = 0; b < build.rows.size(); ++b) {
    if (shape.is(build_outer, full) && !matched[b]) result.push_back(joined(nulls, build.rows[b]));
    if (shape.is(matched[b] ? build_semi : build_anti)) result.push_back(build.rows[b]);
  }
  return result;
}

class JoinTest : public OperatorTest {
 protected:
  Physical plan(const Shape& shape, const Input& probe, const Input& build) {
    Exprs keys;
    Physical probed = probe.plan;
    for (size_t k = first_key; k < probe.columns.size(); ++k) {
      const Expr left = probe.columns[k];
      const Expr right = build.columns[k];
      if (shape.filter) {
        probed = JoinFilterExec(1U, static_cast<uint32_t>(keys.size()), left, k % 2 == 0, probed);
      }
      keys.push_back(shape.null_safe ? Expr(EqualNullSafe(left, right)) : EqualTo(left, right));
    }
    Attributes output;
    const auto give = [&](const Input& side) {
      for (const AttributeRef& column : side.columns) output.push_back(as_nullable(column));
    };
    if (!shape.is(build_semi, build_anti)) give(probe);
    if (shape.mode <= single || shape.is(build_semi, build_anti)) give(build);
    Expr flag;
    if (shape.is(mark, mark_in)) {
      flag = output.emplace_back(new_attribute({"mark", TypeId::boolean}, context()));
    }
    const Expr left = probe.columns[operand];
    const Expr right = build.columns[operand];
    return HashJoinExec(shape.mode, probed, build.plan, keys,
                        shape.residual ? Expr(LessThan(left, right)) : Expr(),
                        shape.test ? Expr(GreaterThan(left, right)) : Expr(), flag, output, 1U);
  }

  // With whichever of the other conditions the mode allows, at random.
  void check(Shape shape) {
    if (shape.is(mark_in)) {
      shape.keys.resize(1, TypeId::integer);
    } else {
      shape.null_safe = !shape.filter && random_.below(3) == 0;
      shape.residual = random_.below(2) == 0;
      shape.test = shape.is(mark) && random_.below(2) == 0;
    }
    std::vector sources{pools(TypeId::integer, 20), pools(any_of(all_types()), 20)};
    for (const DataType key : shape.keys) sources.push_back(pools(key, shape.distinct));
    const Input probe = table(shape.probe_rows, sources);
    const Input build = table(shape.build_rows, sources);
    const Physical join = plan(shape, probe, build);
    if (const auto expected = reference_join(shape, probe, build)) {
      EXPECT_TRUE(same_rows(run(join), *expected)) << outline(join);
    } else {
      EXPECT_THAT([&] { run(join); }, testing::Throws<Error>(testing::Property(
                                          &Error::error_class, "SCALAR_SUBQUERY_TOO_MANY_ROWS")));
    }
  }
};

TEST_P(JoinTest, EveryModeOnEveryTypeOfKey) {
  for (const JoinMode mode : all_modes) {
    for (const DataType type : key_types()) {
      check({mode, {type}, 60, mode == single ? 3U : 40U});
      check({mode, {type, any_of(key_types())}, 60, 40, 3});
    }
  }
}

TEST_P(JoinTest, WithoutKeys) {
  for (const JoinMode mode : all_modes) {
    for (const size_t rows : {1, 1, 2, 2, 30, 30, 150}) check({mode, {}, 70, rows});
    for (const size_t rows : {1, 2, 9, 9}) check({mode, {}, batch_capacity + 900, rows});
  }
}

TEST_P(JoinTest, EmptySides) {
  for (const JoinMode mode : all_modes) {
    for (const auto& keys : {std::vector<DataType>{}, {TypeId::bigint}, {TypeId::string}}) {
      check({mode, keys, 0, 10});
      check({mode, keys, 10, 0});
      check({mode, keys, 0, 0});
    }
  }
}

TEST_P(JoinTest, MoreRowsThanABatch) {
  for (const JoinMode mode : all_modes) {
    check({mode, {any_of({TypeId::smallint, TypeId::string})}, 3 * batch_capacity, 12, 100});
    check({mode, {any_of({TypeId::smallint, TypeId::bigint})}, 12, 6 * batch_capacity, 100});
  }
}

TEST_P(JoinTest, FewKeysOnBothSides) {
  for (const JoinMode mode : all_modes) check({mode, {TypeId::boolean}, 200, 200, 2});
}

TEST_P(JoinTest, FiltersDropNoRowThatMatches) {
  for (const JoinMode mode : {inner, build_outer, probe_semi, build_semi, build_anti}) {
    for (const DataType type : key_types()) {
      check({.mode = mode, .keys = {type}, .distinct = 30, .filter = true});
      check({.mode = mode, .keys = {TypeId::tinyint, type}, .distinct = 2, .filter = true});
    }
    check({mode, {TypeId::integer}, 4 * batch_capacity, 10, 5, false, false, false, true});
  }
}

INSTANTIATE_TEST_SUITE_P(Workers, JoinTest, testing::Values(1, 4));

}  // namespace
}  // namespace graft::test
