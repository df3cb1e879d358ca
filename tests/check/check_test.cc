#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>

#include "graft/session/statement_splitter.h"
#include "graft/tests/check/rules.h"
#include "graft/tools/check/checker.h"
#include "graft/tools/check/script.h"

namespace graft::check_test {
namespace {

using namespace check;
using testing::HasSubstr;

// What each query of a script gives, as text.
std::vector<std::string> answers_of(const std::string& script, const Module& plugin) {
  Session session({.threads = 1});
  session.add(plugin);
  StatementSplitter splitter(sql_parser(session.registry()));
  splitter.append(script);
  std::vector<std::string> answers;
  while (const auto statement = splitter.next()) {
    const Job job = session.start();
    const Statement parsed = job.parse(statement->sql);
    if (!parsed.is(Query)) {
      job.execute(parsed);
      continue;
    }
    std::string& answer = answers.emplace_back();
    try {
      for (const Row& row : job.execute(parsed).rows()) answer += row_text(row, {});
    } catch (const Error& error) {
      answer = error.error_class();
    }
  }
  return answers;
}

std::string name_of(const testing::TestParamInfo<Module>& info) {
  return info.param.rules()[0].rule.name();
}

using WrongRule = testing::TestWithParam<Module>;

TEST_P(WrongRule, IsFoundWithASmallScriptThatShowsIt) {
  const auto reports = check_rules({.plugins = {GetParam()}});
  ASSERT_TRUE(reports[0].finding) << report_text(reports, 1);
  const auto [fault, script] = reports[0].finding.value_or(Finding{});
  EXPECT_LT(script.size(), 1200) << script;

  const auto answers = answers_of(script, GetParam());
  const bool is_mandatory = GetParam().rules()[0].rule.options().mandatory;
  ASSERT_EQ(answers.size(), is_mandatory ? 1 : 2);
  if (!is_mandatory && fault != Fault::odds) EXPECT_NE(answers[0], answers[1]);
}
INSTANTIATE_TEST_SUITE_P(Planted, WrongRule, testing::ValuesIn(planted_rules()), name_of);
INSTANTIATE_TEST_SUITE_P(Later, WrongRule, testing::ValuesIn(later_rules()), name_of);

using SoundRule = testing::TestWithParam<Module>;

TEST_P(SoundRule, FiresAndPasses) {
  const auto reports = check_rules({.plugins = {GetParam()}, .queries = 1500});
  EXPECT_GT(reports[0].compared, 100);
  EXPECT_FALSE(reports[0].finding) << report_text(reports, 1);
}
INSTANTIATE_TEST_SUITE_P(All, SoundRule, testing::ValuesIn(sound_rules()), name_of);

TEST(Check, PassesTheExamplePlugin) {
  const auto reports = check_rules({.plugins = {load_module(EXAMPLE_PLUGIN)}, .queries = 1500});
  EXPECT_GT(reports[0].compared, 100);
  EXPECT_FALSE(reports[0].finding) << report_text(reports, 1);
}

TEST(Check, FiresEveryOptionalBuiltInRuleAndFindsNothing) {
  CheckOptions options;
  const Session session;
  for (const auto name : {phases::optimization, phases::planning, phases::codegen}) {
    const auto phase = session.registry().require_phase(name);
    options.queries = name == phases::codegen ? 15 : 250;
    options.rules.clear();
    for (const Phase::Batch& batch : phase->batches) {
      for (const auto& [rule, module] : batch.steps) {
        if (!rule.options().mandatory) options.rules.push_back(rule.name());
      }
    }
    for (RuleReport report : check_rules(options)) {
      // A few rules want a rare shape.
      if (report.compared == 0) report = check_rules({.rules = {report.rule}, .queries = 5000})[0];
      EXPECT_GT(report.compared, 0) << report.rule;
      EXPECT_FALSE(report.finding) << report_text({&report, 1}, 1);
    }
  }
}

TEST(Check, RepeatsForASeed) {
  const auto text = [](uint64_t seed) {
    return report_text(check_rules({.rules = {"PushFilters"}, .seed = seed, .queries = 200}), 0);
  };
  EXPECT_EQ(text(7), text(7));
  EXPECT_NE(text(7), text(8));
}

GRAFT_RULE(Unreachable) {
  GRAFT_CASE((child), Filter(_, child), when(output_of(child).size() > 1000)) { return child; };
}

TEST(Check, SaysThatARuleNeverFired) {
  const auto reports = check_rules({.plugins = {plugin_of(Unreachable())}, .queries = 50});
  EXPECT_THAT(report_text(reports, 1), HasSubstr("Unreachable: never fired in 50 queries"));
}

GRAFT_RULE(Throws) {
  GRAFT_CASE((), Negate(_)) { throw std::out_of_range("no such operand"); };
}

TEST(Check, FindsARuleThatThrows) {
  const auto reports = check_rules({.plugins = {plugin_of(Throws())}});
  EXPECT_THAT(report_text(reports, 1), HasSubstr("no such operand"));
}

// Sound, but what it gives is what FoldSelfEquality gets wrong.
GRAFT_RULE(SelfOrderAsEquality) {
  GRAFT_CASE((x), LessThanOrEqual(x, x), when(deterministic(x))) { return EqualTo(x, x); };
}

TEST(Check, BlamesOnlyTheWrongRuleOfTwo) {
  const auto reports =
      check_rules({.plugins = {plugin_of(SelfOrderAsEquality()), planted_rules()[0]},
                   .rules = {"SelfOrderAsEquality", "FoldSelfEquality"},
                   .queries = 300});
  EXPECT_FALSE(reports[0].finding);
  EXPECT_TRUE(reports[1].finding);
}

TEST(Check, RefusesARuleThatItCannotCheck) {
  const auto refused = [](const char* text) {
    return testing::ThrowsMessage<Error>(HasSubstr(text));
  };
  EXPECT_THAT([] { check_rules({.rules = {"Absent"}}); }, refused("No rule is named Absent"));
  EXPECT_THAT([] { check_rules({.rules = {"PlanJoins"}}); }, refused("do not run without"));
  EXPECT_THAT([] { check_rules({.plugins = {Module("empty")}}); }, refused("no rules"));
}

TEST(Comparison, TakesRowsAsBagsAndFloatsWithATolerance) {
  const auto rows = [](const std::vector<Value>& values) {
    Answer answer;
    for (const Value& value : values) answer.rows.push_back({value});
    return answer;
  };
  EXPECT_TRUE(same_rows(rows({1, 2, 2}), rows({2, 1, 2}), {}));
  EXPECT_FALSE(same_rows(rows({1, 2, 2}), rows({2, 1, 1}), {}));
  EXPECT_FALSE(same_rows(rows({1, 2}), rows({2, 1}), {.ordered = true}));
  EXPECT_TRUE(same_rows(rows({1, 2}), rows({3, 4}), {.columns = {Trust::arbitrary}}));
  EXPECT_TRUE(same_rows(rows({0.1 + 0.2, std::nan("")}), rows({std::nan(""), 0.3}), {}));
  EXPECT_FALSE(same_rows(rows({0.3}), rows({0.3001}), {.columns = {Trust::rounded}}));
}

}  // namespace
}  // namespace graft::check_test
