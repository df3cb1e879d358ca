#include "graft/algebra/interfaces/simple_source.h"

#include <mutex>

#include "graft/testing/source_suite.h"
#include "graft/tests/interface/server.h"
#include "graft/tests/session/testing.h"

namespace graft {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Row = std::vector<Value>;

// Applies every simple filter itself, takes limits, and has three partitions.
class Spread final : public PrunedFilteredScan {
 public:
  explicit Spread(const Result& data) : PrunedFilteredScan(data.schema), rows_(data.rows()) {}

  size_t partitions() const override { return 3; }
  std::vector<std::string> locations(size_t partition) const override {
    return {partition == 0 ? "east" : "west"};
  }
  bool takes_limits() const override { return true; }
  FilterSupport handles(const ColumnFilter& /*filter*/) const override {
    return FilterSupport::exact;
  }

  void read(const ScanPart& part, const Ordinals& columns, const ColumnFilters& filters,
            RowWriter& rows) const override {
    {
      const std::scoped_lock lock(mutex_);
      calls.push_back(fmt::format("part {}, limit {}, {} columns, {} filters", part.partition,
                                  part.limit.value_or(0), columns.size(), filters.size()));
    }
    for (size_t i = part.partition; i < rows_.size(); i += partitions()) {
      const auto passes = [&](const ColumnFilter& test) {
        return test.matches(rows_[i][test.column]);
      };
      if (!std::ranges::all_of(filters, passes)) continue;
      for (const uint32_t column : columns) rows.put(rows_[i][column]);
      if (!rows.end_row()) return;
    }
  }

  mutable std::vector<std::string> calls;

 private:
  std::vector<Row> rows_;
  mutable std::mutex mutex_;
};

class SimpleSource : public testing::Test {
 protected:
  std::shared_ptr<Spread> spread() {
    auto table = std::make_shared<Spread>(session.sql(awkward_rows));
    session.register_table("t", table);
    return table;
  }
  std::vector<Row> rows_of(Schema schema, std::function<void(RowWriter&)> read,
                           std::string_view query = "FROM t") {
    session.register_table("t", relation_of(std::move(schema), std::move(read)));
    return session.sql(query).rows();
  }

  Session session{{.threads = 2}};
};

TEST_F(SimpleSource, IsToldWhatIsLeftOfALimit) {
  const auto table = spread();
  EXPECT_EQ(session.sql("SELECT s FROM t WHERE id >= 30 LIMIT 12 OFFSET 3").row_count(), 12U);
  EXPECT_THAT(table->calls, ElementsAre("part 0, limit 15, 1 columns, 1 filters",
                                        "part 1, limit 5, 1 columns, 1 filters"));
  EXPECT_THAT(physical_plan(session, "SELECT s FROM t WHERE id % 2 = 0 LIMIT 1"),
              testing::Not(HasSubstr("TakeOverExec")));
}

TEST_F(SimpleSource, GetsTheSimpleFilters) {
  spread();
  for (const char* test : {"b", "NOT b", "3 < n", "n <> 1", "n <=> 1", "n IN (1, 2, NULL)",
                           "x IS NULL", "s LIKE 'a%'", "s LIKE '%a'", "s LIKE '%a%'"}) {
    EXPECT_THAT(physical_plan(session, fmt::format("SELECT id FROM t WHERE {}", test)),
                testing::StartsWith("ScanExec t [id#1], pushed="));
  }
}

TEST_F(SimpleSource, LocalityHintsShowInExplainAnalyze) {
  spread();
  EXPECT_THAT(to_string(session.sql("EXPLAIN ANALYZE SELECT id FROM t").rows().at(0).at(0)),
              HasSubstr(", locations=[east: 1, west: 2]"));
}

TEST_F(SimpleSource, CellsAreOfPlainTypes) {
  using enum TypeId;
  const auto rows = rows_of(
      {{"a", tinyint}, {"b", float32}, {"c", string}, {"d", date}, {"e", boolean}},
      [](RowWriter& out) {
        out.add(-128, 1.5, "x", 1, true);
        out.add(std::nullopt, 2, std::optional<std::string>(), Value(), std::optional(false));
      });
  EXPECT_EQ(rows, session
                      .sql("VALUES (-128Y, 1.5F, 'x', DATE '1970-01-02', true), "
                           "(NULL, 2F, NULL, NULL, false)")
                      .rows());
}

TEST_F(SimpleSource, ARowThatDoesNotFitIsAnError) {
  const auto fails = [&](const char* message, std::function<void(RowWriter&)> read) {
    EXPECT_THAT([&] { rows_of({{"n", TypeId::tinyint, false}}, read); },
                testing::ThrowsMessage<Error>(HasSubstr(message)));
  };
  fails("the integer 128 for the column `n tinyint", [](RowWriter& out) { out.add(128); });
  fails("text for", [](RowWriter& out) { out.add("1"); });
  fails("a floating-point number", [](RowWriter& out) { out.add(1.0); });
  fails("a value of type int", [](RowWriter& out) { out.add(Value(1)); });
  fails("a NULL in the NOT NULL column", [](RowWriter& out) { out.add(std::nullopt); });
  fails("more than its 1 cells", [](RowWriter& out) { out.add(1, 2); });
  fails("0 of its 1 cells", [](RowWriter& out) { out.add(); });
  fails("end_row()", [](RowWriter& out) { out.put(1); });
}

TEST_F(SimpleSource, AnEndlessOneStopsAtALimit) {
  const auto count = [](RowWriter& out) {
    for (int64_t n = 0; out.add(n); ++n) {
    }
  };
  EXPECT_THAT(rows_of({{"n", TypeId::bigint}}, count, "SELECT sum(n) FROM (FROM t LIMIT 10000)"),
              ElementsAre(Row{int64_t{49'995'000}}));
}

TEST_F(SimpleSource, ComesFromALambda) {
  Module module("mine");
  define_source(module, "echo", {"text"}, [](const Options& options, const Schema&) {
    return relation_of({{"said", TypeId::string}}, [text = options.required("text", "echo")](
                                                       RowWriter& out) { out.add(text); });
  });
  session.add(module);
  const auto create = [&](const char* rest) {
    session.sql(fmt::format("CREATE OR REPLACE TEMPORARY VIEW v {}", rest));
  };
  create("(said STRING) USING echo OPTIONS (TEXT 'hi')");
  EXPECT_THAT(session.sql("FROM v").rows(), ElementsAre(Row{"hi"}));
  EXPECT_THAT([&] { create("USING echo OPTIONS (text 'hi', loud true)"); },
              fails_with("INVALID_OPTIONS"));
  EXPECT_THAT([&] { create("(said INT) USING echo OPTIONS (text 'hi')"); },
              fails_with("DATA_SOURCE_TABLE_SCHEMA_MISMATCH"));
}

}  // namespace
}  // namespace graft

GRAFT_SOURCE_SUITE(Spread) {
  session.register_table("t", std::make_shared<graft::Spread>(session.sql(graft::awkward_rows)));
}
