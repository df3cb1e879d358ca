#include <numeric>

#include "graft/tests/rules/modules.h"

namespace toy {
namespace {

// The module has the rule's name in lower case.
Module placing(const std::string& rule, Placement placement) {
  Module module(std::string(1, static_cast<char>(std::tolower(rule[0]))));
  module.rule(idle(rule), std::move(placement));
  return module;
}

Module placing_batch(const std::string& batch, const std::string& rule, Placement placement) {
  Module module("batches");
  module.batch({batch, Strategy::once, {idle(rule)}}, std::move(placement));
  return module;
}

// The optimizer's layout or the error, which must be the same in every order of loading.
std::string outcome(std::vector<Module> modules) {
  modules.push_back(optimizer());
  std::vector<size_t> order(modules.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::string> outcomes;
  do {
    try {
      Registry registry;
      for (const size_t index : order) registry.add(modules[index]);
      outcomes.push_back(layout(registry));
    } catch (const Error& error) {
      outcomes.emplace_back(error.what());
    }
  } while (std::ranges::next_permutation(order).found);
  EXPECT_THAT(outcomes, testing::Each(outcomes[0]));
  return outcomes[0];
}

TEST(Placement, RulesWithNoneEndTheDefaultBatchByName) {
  EXPECT_EQ(outcome({placing("Y", {}), placing("X", {})}), "First[A B] Main[C A X Y] Last[D]");
}

TEST(Placement, ARuleJoinsEachBatchThatHoldsItsAnchor) {
  EXPECT_EQ(
      outcome({placing("X", after("A")), placing("W", before("X")), placing("Y", inside("Last"))}),
      "First[A W X B] Main[C A W X] Last[D Y]");
}

TEST(Placement, ARuleNextToABatchRunsOnItsOwn) {
  EXPECT_EQ(outcome({placing("X", before("Main")), placing("Y", after("X"))}),
            "First[A B] X[X Y] Main[C A] Last[D]");
}

TEST(Placement, ABatchGoesNextToABatchOrARule) {
  EXPECT_EQ(outcome({placing_batch("P", "X", after("A")), placing_batch("Q", "Y", before("X")),
                     placing_batch("R", "Z", {})}),
            "First[A B] Q[Y] P[X] Main[C A] R[Z] Last[D]");
}

TEST(Placement, ASecondNameOverridesTheOrderOfNames) {
  EXPECT_EQ(outcome({placing("X", after("C")), placing("Y", {.after = "C", .before = "X"})}),
            "First[A B] Main[C Y X A] Last[D]");
  EXPECT_EQ(outcome({placing("X", {.before = "A", .inside = "Main"})}),
            "First[A B] Main[C X A] Last[D]");
  EXPECT_EQ(outcome({placing("X", {.after = "B", .before = "D"})}),
            "First[A B X] Main[C A] Last[D]");
}

TEST(Placement, ACycleNamesAllSides) {
  EXPECT_EQ(outcome({placing("X", after("Y")), placing("Y", after("X"))}),
            "The placements form a cycle: X (module x) is placed by Y (module y) is placed by X "
            "(module x).");
  EXPECT_EQ(outcome({placing("X", {.after = "C", .before = "Y"}),
                     placing("Y", {.after = "C", .before = "X"})}),
            "The placements form a cycle: X (module x) comes after Y (module y) comes after X "
            "(module x).");
  EXPECT_THAT(outcome({placing_batch("P", "X", {.after = "Last", .before = "Main"})}),
              HasSubstr("Main (module optimizer) comes after P (module batches) comes after Last"));
  EXPECT_THAT(outcome({placing("X", {.after = "D", .before = "B"})}),
              HasSubstr("X (module x) cannot come before B"));
}

TEST(Placement, AWrongNameIsAnError) {
  EXPECT_EQ(outcome({placing("X", after("Mian"))}),
            "X (module x) is placed by Mian, but no module has a rule or batch of that name.");
  EXPECT_THAT(outcome({placing("X", {.after = "A", .before = "b"})}),
              HasSubstr("placed by b, but"));
  EXPECT_THAT(outcome({placing("X", inside("A"))}), HasSubstr("a rule and not a batch"));
  EXPECT_THAT(outcome({placing_batch("P", "X", inside("Main"))}), HasSubstr("is a batch"));
}

TEST(Placement, AClashNamesBothModules) {
  EXPECT_EQ(outcome({placing("C", {})}),
            "The rule or batch C is defined both by module c and by module optimizer.");
}

TEST(Placement, ARuleWithValuesNeedsAnOnDemandBatch) {
  const auto placing_values = [](Placement placement) {
    Module module("values");
    module.rule(Rule("V", Cases<std::vector<Operator>, false>()), std::move(placement));
    return module;
  };
  EXPECT_THAT(outcome({placing_values({})}), HasSubstr("V (module values) returns no tree"));
  EXPECT_EQ(outcome({placing_values(after("Last"))}), "First[A B] Main[C A] Last[D] V[V]");
}

TEST(Registry, APhaseReflectsLaterModulesAndARefusedOneLeavesNoTrace) {
  Registry registry;
  EXPECT_EQ(registry.phase("optimizer"), nullptr);
  EXPECT_EQ(error_of([&] { layout(registry); }).error_class(), "PHASE_NOT_FOUND");
  registry.add(optimizer());
  EXPECT_EQ(registry.phase("optimizer"), registry.phase("optimizer"));

  Module clashing = placing("X", {});
  clashing.rule(idle("D"));
  EXPECT_THROW(registry.add(clashing), Error);
  registry.add(placing("X", inside("Last")));
  EXPECT_EQ(layout(registry), "First[A B] Main[C A] Last[D X]");
}

}  // namespace
}  // namespace toy
