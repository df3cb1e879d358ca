// Join order and join filters change no answer and add no error.

#include <gtest/gtest.h>

#include <random>

#include "graft/algebra/algebra.h"
#include "graft/session/session.h"

namespace graft {
namespace {

constexpr int table_count = 5;

// Queries that give two integer columns, `a` and `b`.
class QueryMaker {
 public:
  explicit QueryMaker(uint32_t seed) : random_(seed) {}

  std::string table(int index) {
    const int rows = 2 + index * index * 3;
    std::string values;
    for (int i = 0; i < rows; ++i) {
      values += fmt::format("{}({}, {})", i == 0 ? "" : ", ", cell(3 + index * 3), cell(6));
    }
    return fmt::format("CREATE TABLE t{} AS SELECT int(a) a, int(b) b FROM VALUES {} AS v(a, b)",
                       index, values);
  }

  std::string query(int depth) {
    if (depth == 0) return fmt::format("SELECT a, b FROM t{}", below(table_count));
    const std::string input = query(depth - 1);
    switch (below(10)) {
      case 0:
        return fmt::format("SELECT a, int(sum(b)) b FROM ({}) GROUP BY a", input);
      case 1:
        return fmt::format("({}) UNION ALL ({})", input, query(below(depth)));
      case 2:
        return fmt::format("SELECT * FROM ({}) ORDER BY a, b LIMIT 9", input);
      case 3:
        return fmt::format("SELECT * FROM ({}) WHERE {}", input,
                           pick({"b < 3", "a > 1", "b <> 0 AND 6 % b = 0", "7 % (b - 9) < 5"}));
      default:
        return joins.emplace_back(join(input, query(below(depth))));
    }
  }

  std::vector<std::string> joins;  // that it has made, at any depth

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }
  std::string_view pick(std::initializer_list<std::string_view> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  std::string cell(int values) { return below(10) == 0 ? "NULL" : std::to_string(below(values)); }

  std::string join(const std::string& left, const std::string& right) {
    const auto type = pick({"", "", "", "", "SEMI", "SEMI", "ANTI", "LEFT", "RIGHT", "FULL"});
    const auto key = pick({"l.a = r.a", "l.a = r.a", "l.a = r.b", "l.b = r.a", "l.a <=> r.a",
                           "l.a = r.a AND l.b = r.b", "bigint(l.a) = bigint(r.a)"});
    const auto more =
        pick({"", "", "", " AND l.b <= r.b", " AND l.b <> r.b AND 7 % (l.b - r.b) < 3",
              " AND 7 % (l.a - r.a + 1) = 0"});
    const bool left_only = type == "SEMI" || type == "ANTI";
    const auto columns = left_only ? "l.a, l.b" : pick({"l.a, r.b", "r.a, l.b", "l.a, l.b"});
    return fmt::format("SELECT {} FROM ({}) l {} JOIN ({}) r ON {}{}", columns, left, type, right,
                       key, more);
  }

  std::mt19937 random_;
};

std::vector<std::string> sorted_rows(Session& session, const std::string& query) {
  std::vector<std::string> rows;
  for (const auto& row : session.sql(query).rows()) {
    rows.push_back(to_string(row[0]) + " " + to_string(row[1]));
  }
  std::ranges::sort(rows);
  return rows;
}

TEST(RandomJoins, GiveWhatTheyDoAsWritten) {
  QueryMaker maker(7);
  Session planned({.threads = 1});
  Session as_written({.threads = 1});
  planned.set("graft.validate", "true");
  as_written.set("spark.sql.optimizer.excludedRules", "OrderJoins,PlaceJoinFilters,PlanTopRows");
  for (int i = 0; i < table_count; ++i) {
    const std::string statement = maker.table(i);
    planned.sql(statement);
    as_written.sql(statement);
  }

  const auto fails_as_written = [&](const std::string& part) {
    try {
      as_written.sql(part);
      return false;
    } catch (const Error&) {
      return true;
    }
  };
  int with_rows = 0;
  int with_filters = 0;
  for (int i = 0; i < 600; ++i) {
    maker.joins.clear();
    const std::string query = maker.query(2 + i % 4);
    SCOPED_TRACE(query);
    std::vector<std::string> expected;
    try {
      expected = sorted_rows(as_written, query);
    } catch (const Error& error) {
      ASSERT_EQ(error.error_class(), "REMAINDER_BY_ZERO") << error.what();
      continue;
    }
    std::vector<std::string> rows;
    try {
      rows = sorted_rows(planned, query);
    } catch (const Error& error) {
      // As written, a part that fails may go unrun, because the other side of a join is empty.
      ASSERT_TRUE(std::ranges::any_of(maker.joins, fails_as_written)) << error.what();
      continue;
    }
    ASSERT_EQ(rows, expected);
    with_rows += !expected.empty();
    with_filters += contains(planned.query(query).physical(), JoinFilterExec);
  }
  EXPECT_GT(with_rows, 300);
  EXPECT_GT(with_filters, 200);
}

}  // namespace
}  // namespace graft
