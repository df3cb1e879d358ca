#include <gmock/gmock.h>

#include "graft/algebra/interfaces/code.h"
#include "graft/algebra/interfaces/kernel.h"
#include "graft/runtime/loops/compiler.h"
#include "graft/session/explain.h"
#include "graft/session/session.h"
#include "graft/tests/session/testing.h"

namespace graft {
namespace {

using testing::HasSubstr;
using testing::Not;

class Compiler : public testing::Test {
 protected:
  Compiler() { session_.set("graft.codegen", "always"); }

  std::string explained(const std::string& query, Stage stage) {
    QueryPlans plans = session_.query(query);
    return explain(plans, stage);
  }
  Value answer(const std::string& query) { return session_.sql(query).rows().at(0).at(0); }

  MachineCode code_for(const Expr& value, InputForm form = {}) {
    const Job job = session_.start();
    const auto loop = session_.registry().find<LoopCompiler>("llvm")->lower(
        {LoopKind::project, {value}}, job.context());
    return loop->compile(std::vector(loop->inputs().size(), form));
  }

  Session session_{{.threads = 2, .memory_limit = size_t{64} << 20}};
};

TEST_F(Compiler, SharesCodeOnlyWhereAllItsAssumptionsAgree) {
  const Expr number = InputColumn(0, TypeId::integer);
  const MachineCode code = code_for(Add(number, Literal(1)));
  EXPECT_EQ(code_for(Add(InputColumn(5, TypeId::integer), Literal(1))), code);
  EXPECT_NE(code_for(Add(number, Literal(2))), code);
  EXPECT_NE(code_for(Subtract(number, Literal(1))), code);
  EXPECT_NE(code_for(Add(number, Literal(1)), {.nullable = false}), code);
  EXPECT_NE(code_for(Add(number, Literal(1)), {.bits = 8}), code);
}

TEST_F(Compiler, KeepsPointersOutOfSharedCode) {
  const auto count = [&](const std::string& pattern) {
    return answer("SELECT count_if(concat(id, ' and a long suffix') LIKE '" + pattern +
                  "') FROM range(200)");
  };
  EXPECT_EQ(count("1_ and a long s%"), Value(int64_t{10}));
  EXPECT_EQ(count("1__ and a long s%"), Value(int64_t{100}));

  const std::string hour = "SELECT max(hour(CAST(id AS TIMESTAMP))) FROM range(10)";
  session_.set("spark.sql.session.timeZone", "UTC");
  EXPECT_EQ(answer(hour), Value(0));
  session_.set("spark.sql.session.timeZone", "Asia/Tokyo");
  EXPECT_EQ(answer(hour), Value(9));
}

TEST_F(Compiler, SeesValuesThatBreakEarlierBounds) {
  session_.sql("CREATE TABLE t AS SELECT CAST(id AS INT) n FROM range(100)");
  EXPECT_EQ(answer("SELECT max(n * n) FROM t"), Value(99 * 99));
  session_.sql("INSERT INTO t VALUES (100000)");
  EXPECT_THAT([&] { answer("SELECT max(n * n) FROM t"); }, fails_with("ARITHMETIC_OVERFLOW"));
}

TEST_F(Compiler, KeepsOnlyTheStringsThatAggregatesHold) {
  const std::string text = "concat(id, repeat('x', 1000))";  // in all, three times the memory limit
  EXPECT_EQ(answer("SELECT max(" + text + ") FROM range(200000)"),
            Value("9" + std::string(1000, 'x')));
  EXPECT_EQ(answer("SELECT min(" + text + ") FROM range(200000) GROUP BY id % 2 ORDER BY 1"),
            Value("0" + std::string(1000, 'x')));
}

TEST_F(Compiler, CountsLiteralsTowardsItsLimit) {
  std::string literals;
  for (int i = 0; i < 2000; ++i) literals += ", " + std::to_string(i * 7);
  const auto plan = [&](const std::string& start) {
    return explained("SELECT " + start + literals + ") FROM range(9)", Stage::physical);
  };
  EXPECT_THAT(plan("concat(id"), HasSubstr("interpreted"));
  EXPECT_THAT(plan("id IN (id * id"), HasSubstr("interpreted"));
  EXPECT_THAT(plan("id IN (1"), Not(HasSubstr("interpreted")));
}

TEST_F(Compiler, RoundsPowersAsTheInterpreterDoes) {
  const std::string query =
      "SELECT pow(8, x), pow(2, x), pow(x, 2), pow(x, -1) FROM (SELECT id / 777 x FROM "
      "range(20000))";
  const auto compiled = session_.sql(query).rows();
  session_.set("graft.codegen", "never");
  EXPECT_TRUE(session_.sql(query).rows() == compiled);
}

TEST_F(Compiler, InlinesKernelsFromBitcode) {
  const std::string code = explained("SELECT sum(id * id) FROM range(9)", Stage::code);
  EXPECT_THAT(code, HasSubstr("llvm.smul.with.overflow"));
  EXPECT_THAT(code, Not(HasSubstr("@kernel")));
}

struct Twice {
  Status operator()(int64_t& out, int64_t x) const {
    out = 2 * x;
    return Status::ok;
  }
};

TEST_F(Compiler, CallsAKernelThatHasNoBitcode) {
  Module module("twice");
  define_function<Twice>(module, {"twice"}, {TypeId::bigint}, TypeId::bigint);
  session_.add(std::move(module));
  const std::string query = "SELECT sum(twice(id) + 1) FROM range(10)";
  EXPECT_EQ(answer(query), Value(int64_t{100}));
  EXPECT_THAT(explained(query, Stage::code), HasSubstr("call i8 @kernel"));
}

TEST_F(Compiler, LetsAnErrorUnwindThroughCode) {
  EXPECT_THAT([&] { answer("SELECT max(length(repeat(id, 10000000))) FROM range(100)"); },
              testing::Throws<Error>(testing::Property(&Error::error_class, HasSubstr("MEMORY"))));
  EXPECT_EQ(answer("SELECT max(length(repeat(id, 10))) FROM range(100)"), Value(20));
}

GRAFT_RULE_TO(LowerGreatest, Code) {
  GRAFT_CASE((a, b), Call("greatest", list(a, b))) {
    return code::If(code::Is(lower(LessThan(a, b), context), true), lower(b, context),
                    lower(a, context));
  };
}

TEST_F(Compiler, TakesLoweringRulesFromPlugins) {
  const std::string query = "SELECT sum(greatest(id, 5) + 1) FROM range(10)";
  EXPECT_THAT(explained(query, Stage::physical), HasSubstr("[interpreted: greatest(id#1, 5L)]"));
  EXPECT_EQ(answer(query), Value(int64_t{70}));

  Module module("greatest");
  module.rule(LowerGreatest(), before("LowerFunctions"));
  session_.add(std::move(module));
  EXPECT_THAT(explained(query, Stage::physical), Not(HasSubstr("interpreted")));
  EXPECT_EQ(answer(query), Value(int64_t{70}));
}

TEST_F(Compiler, LeavesHugeExpressionsToTheInterpreter) {
  std::string sum = "id";
  std::string choices = "id = 0";
  for (int i = 1; i < 3000; ++i) {
    sum += " + id";
    choices += fmt::format(" OR id * id = {}", i);
  }
  EXPECT_EQ(answer("SELECT max(" + sum + ") FROM range(3)"), Value(int64_t{6000}));
  EXPECT_EQ(answer("SELECT max(" + sum.substr(0, 2 + 5 * 499) + ") FROM range(3)"),
            Value(int64_t{1000}));
  EXPECT_EQ(answer("SELECT count(*) FROM range(100) WHERE " + choices), Value(int64_t{55}));
}

}  // namespace
}  // namespace graft
