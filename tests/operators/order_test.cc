// The operators whose rows come in a known order.

#include "graft/tests/operators/testing.h"

namespace graft::test {
namespace {

using Count = std::optional<uint64_t>;

Table rows_from(const Table& rows, uint64_t offset, Count count) {
  const auto rest = std::span(rows).subspan(std::min(offset, rows.size()));
  const auto kept = rest.first(std::min(count.value_or(UINT64_MAX), rest.size()));
  return {kept.begin(), kept.end()};
}

class OrderTest : public OperatorTest {
 protected:
  // Ties keep the input's order.
  void check_sort(size_t size, const std::vector<DataType>& types, bool ascending, bool nulls_first,
                  const std::vector<Count>& limits) {
    std::vector<std::vector<Column>> sources;
    sources.reserve(types.size() + 1);
    for (const DataType type : types) sources.push_back(pools(type, 40));
    sources.push_back(pools(any_of(all_types()), 10));
    Input input = table(size, sources);
    // Every other key goes the other way.
    const auto ascends = [&](size_t column) { return ascending == (column % 2 == 1); };
    Exprs order;
    for (size_t c = 1; c <= types.size(); ++c) {
      order.push_back(SortOrder(input.columns[c], ascends(c), nulls_first));
    }
    std::ranges::stable_sort(input.rows, [&](const Values& a, const Values& b) {
      for (size_t c = 1; c <= types.size(); ++c) {
        if (a[c].is_null() != b[c].is_null()) return a[c].is_null() == nulls_first;
        if (const auto by = compare(a[c], b[c]); by != 0) return (by < 0) == ascends(c);
      }
      return false;
    });
    for (const Count limit : limits) {
      const Physical plan = SortExec(order, limit, input.plan);
      EXPECT_TRUE(same_in_order(run(plan), rows_from(input.rows, 0, limit))) << outline(plan);
    }
  }
};

TEST_P(OrderTest, SortsEveryTypeEveryWay) {
  for (const DataType type : key_types()) {
    for (const bool ascending : {true, false}) {
      for (const bool nulls_first : {true, false}) {
        check_sort(200, {type}, ascending, nulls_first, {{}, 0, 1, 17, 1000});
        check_sort(200, {type, any_of(key_types())}, ascending, nulls_first, {{}, 17});
      }
    }
  }
}

TEST_P(OrderTest, SortsNoRowsAndMany) {
  check_sort(0, {TypeId::integer}, true, true, {{}, 5});
  check_sort(20 * batch_capacity, {TypeId::string, TypeId::float64}, false, true,
             {{}, 10, 9 * batch_capacity, UINT64_MAX});
}

TEST_P(OrderTest, LimitAndOffset) {
  for (const size_t size : {0, 10, 10000}) {
    const Input input = table(size, {pools(any_of(all_types()), 10)});
    for (const Count count : {Count{}, {0}, {1}, {batch_capacity + 1}, {UINT64_MAX}}) {
      for (const uint64_t offset : {0, 3, 5000, 20000}) {
        EXPECT_TRUE(same_in_order(run(LimitExec(count, offset, input.plan)),
                                  rows_from(input.rows, offset, count)));
      }
    }
  }
}

TEST_P(OrderTest, UnionGivesOneInputAfterAnother) {
  const std::vector<std::vector<Column>> sources{pools(TypeId::string, 10)};
  const Input first = table(5000, sources);
  const Input last = table(5000, sources);
  Table all = first.rows;
  all.insert(all.end(), last.rows.begin(), last.rows.end());
  const Physical plan =
      UnionExec(first.columns, Physicals{first.plan, table(0, sources).plan, last.plan});
  EXPECT_TRUE(same_in_order(run(plan), all));
  for (const uint64_t offset : {0, 3900, 4900}) {
    EXPECT_TRUE(
        same_in_order(run(LimitExec(Count{200}, offset, plan)), rows_from(all, offset, 200)));
  }
}

TEST_P(OrderTest, ExpandGivesEachRowOnceForEachProjection) {
  for (const DataType type : all_types()) {
    const Input input = table(300, {pools(type, 10)});
    const Value null = Value::null(type);
    const Exprs projections{Tuple(to_exprs(input.columns)),
                            Tuple(Exprs{Negate(input.columns[0]), Literal(null)})};
    Table expected = input.rows;
    for (const Values& row : input.rows) {
      expected.push_back({static_cast<int32_t>(-row[0].integer()), null});
    }
    EXPECT_TRUE(same_rows(run(ExpandExec(input.columns, projections, input.plan)), expected));
  }
}

INSTANTIATE_TEST_SUITE_P(Workers, OrderTest, testing::Values(1, 4));

}  // namespace
}  // namespace graft::test
