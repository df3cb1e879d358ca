#include "graft/trees/near_miss.h"

#include "graft/tests/trees/testing.h"
#include "graft/trees/diff.h"

namespace toy {
namespace {

GRAFT_RULE(Probes) {
  GRAFT_CASE((x), commutes(Add(x, Literal(that([](int64_t n) { return n == 0; }))))) { return x; };
  GRAFT_CASE((x), Sub(x, x)) { return x; };
  GRAFT_CASE((x), In(x, has(Not(x)))) { return x; };
  GRAFT_CASE((x), In(_, list(x, Literal(1)))) { return x; };
}

// The place and the part at which a case fails, or nothing.
std::string failure(size_t index, const Expr& expr) {
  const Rule rule = Probes();
  const PatternInfo pattern = rule.cases()[index]->pattern();
  const PatternOutcome outcome = try_pattern(pattern, expr);
  Context context;
  EXPECT_EQ(!outcome.failed, rule.cases()[index]->admits(expr, context));
  return outcome.failed ? outcome.path + ": " + to_string(*outcome.failed) : "";
}

TEST(NearMiss, NamesThePartThatStopsTheFurthestWay) {
  const Expr a = Column("a");
  EXPECT_EQ(failure(0, Add(Literal(0), a)), "");
  EXPECT_EQ(failure(0, Add(Literal(1), a)), "left.value: that(...)");
  EXPECT_EQ(failure(1, Sub(a, a)), "");
  EXPECT_EQ(failure(1, Sub(a, Column("b"))), "right: x");
  EXPECT_EQ(failure(2, In(a, std::vector<Expr>{a, Not(a)})), "");
  EXPECT_EQ(failure(2, In(a, std::vector<Expr>{a})), "items: has(Not(x))");
  EXPECT_EQ(failure(2, In(a, std::vector<Expr>{a, Not(Literal(1))})), "items[1].child: x");
  EXPECT_EQ(failure(3, In(a, std::vector<Expr>{a})), "items: list(x, Literal(1))");
  EXPECT_EQ(failure(3, In(a, std::vector<Expr>{a, a})), "items[1]: Literal(1)");
}

TEST(Diff, MarksOnlyChangedLinesAndFoldsSharedSubtrees) {
  const Plan shared = Filter(Column("a"), Named("t"));
  std::vector<std::string> lines;
  for (const DiffLine& line :
       diff(Filter(Column("c"), Filter(Column("b"), shared)), Filter(Column("c"), shared))) {
    lines.push_back(static_cast<char>(line.mark) + line.text + (line.folded ? "..." : ""));
  }
  EXPECT_THAT(lines,
              ElementsAre(" Filter(Column(c))", "-Filter(Column(b))", " Filter(Column(a))..."));
}

}  // namespace
}  // namespace toy
