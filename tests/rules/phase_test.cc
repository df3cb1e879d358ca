#include <functional>

#include "graft/tests/trees/testing.h"

namespace toy {
namespace {

GRAFT_RULE(CountUp) {
  GRAFT_CASE((n), Literal(n)) { return Literal(n + 1); };
}

GRAFT_RULE_TO(PlanJoin, std::vector<Operator>) {
  GRAFT_CASE((join), join = Join.where(Join.type = JoinType::inner)) {
    return {Execute("hash", join), Execute("merge", join)};
  };
  GRAFT_CASE((join), join = Join.where()) { return {Execute("loop", join)}; };
}

GRAFT_RULE_TO(PlanAny, Operator) {
  GRAFT_CASE((plan), plan = any<Plan>()) { return Execute("any", plan); };
}

using Code = std::function<int64_t()>;
GRAFT_RULE_TO(Compile, Code) {
  GRAFT_CASE((n), Literal(n)) {
    return [n] { return n; };
  };
}

class PhaseTest : public testing::Test {
 protected:
  PhaseTest() { context.provide(options); }

  static Phase phase_of(Strategy strategy, const std::vector<Rule>& rules) {
    Phase::Batch batch{"Batch", strategy, "toy"};
    for (const Rule& rule : rules) batch.steps.push_back({rule, "toy"});
    return {"phase", {batch}};
  }
  static Contract forbids(const std::string& name) {
    return [name](const Tree& /*input*/, const Tree& result) -> std::optional<std::string> {
      if (result == Column(name)) return "found " + name;
      return std::nullopt;
    };
  }

  RunOptions options;
  Context context;
  const Rule a_to_b = renaming("AToB", "a", "b");
  const Rule b_to_c = renaming("BToC", "b", "c");
};

TEST_F(PhaseTest, RunsOnceOrToAFixedPoint) {
  EXPECT_EQ(phase_of(Strategy::once, {b_to_c, a_to_b}).run(Column("a"), context), Column("b"));
  EXPECT_EQ(phase_of(Strategy::fixed_point, {b_to_c, a_to_b}).run(Column("a"), context),
            Column("c"));
  EXPECT_EQ(phase_of(Strategy::on_demand, {a_to_b}).run(Column("a"), context), Column("a"));
  EXPECT_EQ(phase_of(Strategy::once, {a_to_b}).run_batch("Batch", Column("a"), context),
            Column("b"));
}

TEST_F(PhaseTest, TheIterationLimitNamesTheRulesStillFiring) {
  options.max_iterations = 5;
  const Phase phase = phase_of(Strategy::fixed_point, {a_to_b, CountUp()});
  EXPECT_EQ(message_of([&] { phase.run(Add(Column("a"), Literal(0)), context); }),
            "The batch Batch reached no fixed point in 5 iterations. Rules still firing: CountUp.");
}

TEST_F(PhaseTest, NamesOnlyTheRulesInACycle) {
  const Rule c_to_b = renaming("CToB", "c", "b");
  const Rule c_to_d = renaming("CToD", "c", "d");
  const Rule d_to_b = renaming("DToB", "d", "b");
  const auto failure = [&](std::vector<Rule> rules) {
    return message_of([&] { phase_of(Strategy::fixed_point, rules).run(Column("a"), context); });
  };
  EXPECT_THAT(failure({a_to_b, b_to_c, c_to_b}), HasSubstr("in the cycle: BToC, CToB."));
  EXPECT_THAT(failure({d_to_b, c_to_d, b_to_c, a_to_b}), HasSubstr("cycle: DToB, CToD, BToC."));
}

TEST_F(PhaseTest, ExcludesAllButMandatoryRules) {
  options.excluded_rules = {"Needed", "BToC"};
  const Rule needed = renaming("Needed", "a", "b", {.mandatory = true});
  EXPECT_EQ(phase_of(Strategy::once, {needed, b_to_c}).run(Column("a"), context), Column("b"));
}

TEST_F(PhaseTest, ChecksContractsAtTheEnd) {
  Phase phase = phase_of(Strategy::once, {a_to_b, b_to_c});
  phase.contracts = {forbids("b")};
  EXPECT_EQ(phase.run(Column("a"), context), Column("c"));
  phase.contracts.push_back(forbids("c"));
  EXPECT_THAT(message_of([&] { phase.run(Column("a"), context); }), HasSubstr("found c"));
}

TEST_F(PhaseTest, BlamesTheRuleThatBreaksAContractThatHeld) {
  options.check_every_rule = true;
  Phase phase = phase_of(Strategy::once, {a_to_b, b_to_c});
  phase.contracts = {[](const Tree&, const Tree& result) -> std::optional<std::string> {
    if (result == Column("c")) return std::nullopt;
    return "unfinished";
  }};
  EXPECT_EQ(phase.run(Column("a"), context), Column("c"));
  phase.contracts = {forbids("b")};
  EXPECT_EQ(message_of([&] { phase.run(Column("a"), context); }),
            "The rule AToB of module toy, in batch Batch, broke its phase's contract: found b");
}

TEST_F(PhaseTest, TellsATracerOfEachRewrite) {
  struct Log : Tracer {
    void fired(const Attempt& attempt, const Case& /*which*/, const Tree& before,
               const Tree& after) override {
      lines.push_back(attempt.batch.name + " " + attempt.step.rule.name() + " " +
                      to_string(before) + " " + to_string(after));
    }
    std::vector<std::string> lines;
  } log;
  options.tracer = &log;
  phase_of(Strategy::fixed_point, {b_to_c, a_to_b}).run(Not(Column("a")), context);
  EXPECT_THAT(log.lines,
              ElementsAre("Batch AToB Column(a) Column(b)", "Batch BToC Column(b) Column(c)"));
}

TEST_F(PhaseTest, AsksOnDemandRulesByResultType) {
  const Phase phase = phase_of(Strategy::on_demand, {PlanJoin(), PlanAny(), Compile()});
  const Plan join = Join(Named("l"), Named("r"), JoinType::inner, {}).at({1, 2, 3});
  const auto offers = phase.all<std::vector<Operator>>(join, context);
  EXPECT_THAT(offers, ElementsAre(ElementsAre(Execute("hash", join), Execute("merge", join)),
                                  ElementsAre(Execute("loop", join))));
  EXPECT_EQ(offers.at(0).at(1).origin(), join.origin());
  EXPECT_EQ(phase.first<Operator>(join, context), Execute("any", join));
  EXPECT_EQ(phase.first<Code>(Literal(4), context)(), 4);
  EXPECT_FALSE(phase.first<Code>(Rand(), context));

  options.excluded_rules = {"PlanAny"};
  EXPECT_FALSE(phase.first<Operator>(join, context));
  EXPECT_THAT(message_of([] { Compile()(Literal(1)); }), HasSubstr("The rule Compile returns"));
}

}  // namespace
}  // namespace toy
