#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graft/rules/batch.h"
#include "graft/rules/rule.h"

namespace graft {

// Hears of every rewrite that a phase makes.
class Tracer {
 public:
  virtual ~Tracer() = default;
  virtual void fired(const std::string& batch, const Rule& rule, const Case& which,
                     const Tree& before, const Tree& after) = 0;
};

// Put one in the context to change how phases run.
struct RunOptions {
  std::vector<std::string> excluded_rules{};  // mandatory ones run all the same
  bool check_every_rule = false;              // check the contracts after each rule, and name it
  int max_iterations = 100;                   // of a fixed-point batch
  Tracer* tracer = nullptr;
};

// The batches of one phase in their final order, from all modules.
struct Phase {
  struct Step {
    Rule rule;
    std::string module;
  };
  struct Batch {
    std::string name;
    Strategy strategy;
    std::string module;
    std::vector<Step> steps{};
  };

  std::string name;
  std::vector<Batch> batches{};
  std::vector<Contract> contracts{};

  // Runs the batches, then checks the contracts. The result has the input's tree type unless a
  // root-only GRAFT_RULE_TO changes it.
  Tree run(const Tree& tree, Context& context) const;
  // Runs one batch and checks nothing: for a rule that handles a nested tree on its own.
  Tree run_batch(std::string_view batch, const Tree& tree, Context& context) const;

  // The first value that the on-demand rules for a Result give for this node, else Result{}.
  template <class Result>
  Result first(const Tree& tree, Context& context) const {
    Result found{};
    ask<Result>(tree, context, [&](Result result) {
      found = std::move(result);
      return false;
    });
    return found;
  }
  // All their values.
  template <class Result>
  std::vector<Result> all(const Tree& tree, Context& context) const {
    std::vector<Result> found;
    ask<Result>(tree, context, [&](Result result) {
      found.push_back(std::move(result));
      return true;
    });
    return found;
  }

 private:
  template <class Result>
  void ask(const Tree& tree, Context& context, auto take) const {
    for (const Batch& batch : batches) {
      if (batch.strategy != Strategy::on_demand) continue;
      for (const Step& step : batch.steps) {
        if (!step.rule.may_match_at(tree) || !step.rule.returns<Result>()) continue;
        if (excluded(step.rule, context)) continue;
        if (!step.rule.offer<Result>(tree, context, take)) return;
      }
    }
  }
  static bool excluded(const Rule& rule, const Context& context);
};

}  // namespace graft
