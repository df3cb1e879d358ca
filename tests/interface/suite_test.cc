// The suite passes sound sources, and names what is wrong with faulty ones.

#include <absl/strings/ascii.h>
#include <absl/time/clock.h>

#include <atomic>

#include "graft/algebra/interfaces/simple_source.h"
#include "graft/testing/source_suite.h"
#include "graft/tests/interface/server.h"

GRAFT_SOURCE_SUITE(Sound) {
  session.register_table("t", std::make_shared<graft::Server>(graft::awkward_rows));
}

GRAFT_SOURCE_SUITE(Shelf) {
  session.load_plugin(SHELF_PLUGIN);
  session.sql(
      "CREATE TABLE t USING shelf OPTIONS (name 'n') AS "
      "SELECT id * 7 % 101 - 50 AS key, nullif('v' || id % 9, 'v0') AS value FROM range(100)");
}

namespace graft {
namespace {

using test::Aspect;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

class Planted : public testing::Test {
 protected:
  std::string fault(Aspect aspect, std::shared_ptr<const Relation> relation = nullptr) {
    session.register_table("t", relation ? std::move(relation) : server);
    return test::find_fault(session, "t", aspect).value_or("none");
  }
  // The server reads all that it is sent through these cases, which capture nothing.
  void misread(auto cases) {
    server->misread = [cases](const Tree& sent) {
      return transform(sent, cases, Order::bottom_up, Scope::skip_nested);
    };
  }

  Session session{{.threads = 2}};
  std::shared_ptr<Server> server = std::make_shared<Server>(awkward_rows);
};

bool is_text(const Expr& value) { return type_of(value).is(TypeId::string); }
bool is_real(const Expr& value) { return type_of(value).is_floating(); }

TEST_F(Planted, ABoundThatIsOffByOne) {
  misread(GRAFT_CASES {
    GRAFT_CASE((a, b), LessThanOrEqual(a, b)) { return LessThan(a, b); };
  });
  EXPECT_THAT(fault(Aspect::filters),
              ContainsRegex("^SELECT 1 FROM t WHERE [^\n]+\n.*lacks.*pushed=[^,]* <= [^,]*$"));
}

TEST_F(Planted, AnInexactFilterThatLosesNulls) {
  server->filters = FilterSupport::inexact;
  misread(GRAFT_CASES {
    GRAFT_CASE((a, b), EqualNullSafe(a, b)) { return EqualTo(a, b); };
  });
  EXPECT_THAT(fault(Aspect::filters), AllOf(HasSubstr("<=>"), HasSubstr("lacks the row")));
}

TEST_F(Planted, NanThatIsNotGreatest) {
  misread(GRAFT_CASES {
    GRAFT_CASE((test, a), test = GreaterThan(a = that(is_real), _)) {
      return And(test, Not(EqualTo(a, Literal(std::nan("")))));
    };
  });
  EXPECT_THAT(fault(Aspect::filters), HasSubstr("SELECT 1 FROM t WHERE `x` > -2.0D\n"));
}

TEST_F(Planted, ACollationThatIgnoresCase) {
  misread(GRAFT_CASES {
    GRAFT_CASE((a, text), EqualTo(a = that(is_text), Literal(text))) {
      return In(a, Exprs{Literal(text), Literal(absl::AsciiStrToLower(text.bytes()))});
    };
  });
  EXPECT_THAT(fault(Aspect::filters), HasSubstr("SELECT 1 FROM t WHERE `s` = 'APPLE'\n"));
}

TEST_F(Planted, ALikeThatIsOnlyAPrefix) {
  misread(GRAFT_CASES {
    GRAFT_CASE((text, part), EndsWith(text, part)) { return StartsWith(text, part); };
  });
  EXPECT_THAT(fault(Aspect::filters), ContainsRegex("endswith|LIKE '%"));
}

TEST_F(Planted, HalfOfAnOr) {
  misread(GRAFT_CASES {
    GRAFT_CASE((a), Or(a, _)) { return a; };
  });
  EXPECT_THAT(fault(Aspect::filters), HasSubstr("lacks the row"));
}

TEST_F(Planted, ColumnsInTheSchemasOrder) {
  server = std::make_shared<Server>("SELECT id AS a, -id AS b, id * 2 AS c FROM range(5)");
  server->spoil = [](const ScanRequest& request, Batch& batch) {
    if (!std::ranges::is_sorted(request.columns)) std::ranges::reverse(batch.columns);
  };
  EXPECT_THAT(fault(Aspect::columns), HasSubstr("A scan of the columns [c, b] "));
}

TEST_F(Planted, NoRowsWithoutColumns) {
  server->spoil = [](const ScanRequest& request, Batch& batch) {
    if (request.columns.empty()) batch.size = 0;
  };
  EXPECT_EQ(fault(Aspect::columns), "A scan of the columns [] lacks the row ()");
}

TEST_F(Planted, ANarrowedStructThatIsNeverNull) {
  server->spoil = [&](const ScanRequest& request, Batch& batch) {
    for (size_t i = 0; i < batch.columns.size(); ++i) {
      const DataType type = request.types[i];
      if (!type.is(TypeId::structure) || type == server->schema()[request.columns[i]].type)
        continue;
      auto records = std::make_shared<ColumnData>(*batch.columns[i]);
      records->nulls = nullptr;
      batch.columns[i] = records;
    }
  };
  EXPECT_THAT(fault(Aspect::fields), HasSubstr("SELECT `r` IS NULL FROM t\n"));
}

TEST_F(Planted, AnOffsetThatIsIgnored) {
  misread(GRAFT_CASES {
    GRAFT_CASE((count, child), Limit(count, _, child)) { return Limit(count, 0, child); };
  });
  EXPECT_THAT(fault(Aspect::limits), AllOf(HasSubstr("OFFSET"), HasSubstr("rows, in place of")));
}

TEST_F(Planted, NullsAtTheWrongEnd) {
  misread(GRAFT_CASES {
    GRAFT_CASE((key, ascending), SortOrder(key, ascending, _)) {
      return SortOrder(key, ascending, !ascending);
    };
  });
  EXPECT_THAT(fault(Aspect::top_rows), AllOf(HasSubstr("ORDER BY 1"), HasSubstr("as row 1")));
}

TEST_F(Planted, ACountThatCountsNulls) {
  misread(GRAFT_CASES {
    GRAFT_CASE((count), count = AggregateCall("count", _, false, _)) {
      return count.with(AggregateCall.arguments = Exprs{Literal(1)});
    };
  });
  EXPECT_THAT(fault(Aspect::aggregates), ContainsRegex("^SELECT count\\([^,]+ FROM t\n"));
}

TEST_F(Planted, AFullJoinThatIsLeft) {
  misread(GRAFT_CASES {
    GRAFT_CASE((join), join = Join(JoinType::full, _, _, _)) {
      return join.with(Join.type = JoinType::left);
    };
  });
  EXPECT_THAT(fault(Aspect::joins), HasSubstr("FULL JOIN"));
}

// One column in two partitions, which a function gives.
class Scripted final : public Relation {
 public:
  using Read = std::function<void(size_t partition, Scanner::Emit emit)>;
  explicit Scripted(Read read) : read_(std::move(read)) {}

  const Schema& schema() const override { return schema_; }
  std::unique_ptr<Scanner> scan(const ScanRequest& /*request*/) const override {
    struct Reader : Scanner {
      explicit Reader(Read script) : script(std::move(script)) {}
      size_t partitions() const override { return 2; }
      void read(size_t partition, Emit emit) const override { script(partition, emit); }
      Read script;
    };
    return std::make_unique<Reader>(read_);
  }

 private:
  Schema schema_{{"n", TypeId::integer}};
  Read read_;
};

TEST_F(Planted, AScanThatDoesNotStop) {
  const auto read = [](size_t /*partition*/, Scanner::Emit emit) {
    for (int i = 0; i < 3; ++i) emit({{repeat(i, 1)}, 1});
  };
  EXPECT_THAT(fault(Aspect::early_stop, std::make_shared<Scripted>(read)),
              HasSubstr("another batch after emit() has returned false"));
}

TEST_F(Planted, ABufferThatIsUsedAgain) {
  const auto read = [](size_t /*partition*/, Scanner::Emit emit) {
    const auto column = new_column(TypeId::integer, 1);
    auto* slot = column->allocate_data<int32_t>(1);
    for (*slot = 0; *slot < 3 && emit({{column}, 1});) ++*slot;
  };
  EXPECT_THAT(fault(Aspect::columns, std::make_shared<Scripted>(read)),
              HasSubstr("changes a column after it has given it"));
}

TEST_F(Planted, ACursorThatPartitionsShare) {
  std::atomic<int> cursor = 0;
  const auto read = [&](size_t /*partition*/, Scanner::Emit emit) {
    for (cursor = 0; cursor < 20 && emit({{repeat(cursor++, 1)}, 1});) {
      absl::SleepFor(absl::Microseconds(200));
    }
  };
  EXPECT_THAT(fault(Aspect::partitions, std::make_shared<Scripted>(read)), HasSubstr("at once"));
}

TEST_F(Planted, ATableWithNoRowsProvesNothing) {
  EXPECT_THAT(fault(Aspect::filters, relation_of({{"n", TypeId::integer}}, [](RowWriter&) {})),
              HasSubstr("no rows"));
}

}  // namespace
}  // namespace graft
