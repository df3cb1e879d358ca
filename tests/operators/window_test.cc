// Windows against a reference that finds each row's frame by looking at its whole partition.

#include <map>

#include "graft/algebra/data/column_builder.h"
#include "graft/algebra/interfaces/window_function.h"
#include "graft/algebra/plans/window.h"
#include "graft/tests/operators/testing.h"

namespace graft::test {
namespace {

using Offset = std::optional<int32_t>;

struct Frame {
  FrameUnit unit;
  Offset start;
  Offset end;
};

class WindowTest : public OperatorTest {
 protected:
  // The columns are the row's number, its partition, its sort key and a payload.
  void check(size_t size, DataType partition_type, size_t partitions, Frame frame, bool ascending) {
    Values keys{Value::null(TypeId::integer)};
    for (int32_t key = 0; key < 30; ++key) keys.emplace_back(key);
    const Input input = table(size, {pools(partition_type, partitions),
                                     {column_of(TypeId::integer, keys)},
                                     pools(any_of(all_types()), 10)});
    const Expr key = input.columns[2];
    const auto edge = [&](Offset offset) -> Expr {
      if (!offset) return {};
      if (frame.unit == FrameUnit::rows) return Literal(*offset);
      return *offset == 0 ? CurrentRow() : Add(key, Literal(ascending ? *offset : -*offset));
    };
    // A list shows which rows a frame has, and their order.
    const Ref<AggregateCallKind> list(call("collect_list", {input.columns[0]}, context()));
    const Expr listed = WindowCall(list->function, list->arguments, false, Expr(), frame.unit,
                                   edge(frame.start), edge(frame.end));
    const Physical plan =
        WindowExec(Exprs{input.columns[1]}, Exprs{SortOrder(key, ascending, true)},
                   Exprs{new_alias(listed, "rows", context())}, input.plan);
    EXPECT_TRUE(same_rows(run(plan), expected(input.rows, frame, ascending))) << outline(plan);
  }

  static Table expected(const Table& rows, Frame frame, bool ascending) {
    constexpr int64_t null_key = -1000;
    const auto key_of = [&](const Values& row) {
      return row[2].is_null() ? null_key : row[2].integer() * (ascending ? 1 : -1);
    };
    std::map<Values, Table, decltype(&sql_less)> partitions(sql_less);
    for (const Values& row : rows) partitions[{row[1]}].push_back(row);

    Table result;
    for (auto& [unused, partition] : partitions) {
      std::ranges::stable_sort(partition, {}, key_of);
      for (int64_t i = 0; i < std::ssize(partition); ++i) {
        Values numbers;
        for (int64_t j = 0; j < std::ssize(partition); ++j) {
          const bool counts = frame.unit == FrameUnit::rows;
          const int64_t distance = counts ? j - i : key_of(partition[j]) - key_of(partition[i]);
          const int64_t scale = !counts && partition[i][2].is_null() ? 0 : 1;
          if (frame.start && distance < *frame.start * scale) continue;
          if (!frame.end || distance <= *frame.end * scale) numbers.push_back(partition[j][0]);
        }
        result.emplace_back(partition[i])
            .push_back(Value::of_parts(DataType::array(TypeId::integer), numbers));
      }
    }
    return result;
  }
};

TEST_P(WindowTest, FindsEveryFrame) {
  const std::vector<Offset> offsets{{}, -7, -1, 0, 1, 4};
  for (const FrameUnit unit : {FrameUnit::rows, FrameUnit::range}) {
    for (const Offset start : offsets) {
      for (const Offset end : offsets) {
        check(150, any_of(key_types()), 2, {unit, start, end}, random_.below(2) == 0);
      }
    }
  }
}

TEST_P(WindowTest, TakesNoRowsAndMany) {
  check(0, TypeId::integer, 1, {FrameUnit::rows, -1, 1}, true);
  check(10 * batch_capacity, TypeId::bigint, 2000, {FrameUnit::rows, -2, 1}, true);
}

Column peer_count(const WindowRows& rows, std::span<const Column> /*arguments*/) {
  ColumnBuilder out(TypeId::bigint);
  for (const RowRange peers : rows.peers) out.append(int64_t{peers.size()});
  return out.finish();
}

TEST(WindowFunctions, ComeFromPlugins) {
  Module module("peers");
  define_window(module, "peer_count", fixed_signature({.result = TypeId::bigint}), {}, peer_count);
  Session session;
  session.add(std::move(module));
  EXPECT_EQ(session.sql("SELECT peer_count() OVER (ORDER BY id DIV 2) FROM range(3)").rows(),
            (Table{{int64_t{2}}, {int64_t{2}}, {int64_t{1}}}));
}

INSTANTIATE_TEST_SUITE_P(Workers, WindowTest, testing::Values(1, 4));

}  // namespace
}  // namespace graft::test
