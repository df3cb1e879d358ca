#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graft/rules/batch.h"
#include "graft/rules/rule.h"

namespace graft {

class Tracer;
struct Attempt;

namespace detail {

// What a trace shows of a rule's value: itself, its first candidate, or its member `plan`.
template <class Result>
Tree tree_in(const Result& result) {
  if constexpr (AnyTree<Result>) {
    return result;
  } else if constexpr (TreeList<Result>) {
    return result.front();
  } else if constexpr (requires { Tree(result.plan); }) {
    return result.plan;
  } else {
    return {};
  }
}

}  // namespace detail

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
  std::string module{};  // that defines it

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
  using Offer = absl::FunctionRef<bool(const Rule&, const Attempt* traced)>;
  // Hands `offer` each on-demand rule that `suits` and may match, until it returns false.
  void each_offer(const Tree& tree, Context& context, bool (*suits)(const Rule&),
                  Offer offer) const;

  template <class Result>
  void ask(const Tree& tree, Context& context, auto take) const {
    const auto suits = [](const Rule& rule) { return rule.returns<Result>(); };
    each_offer(tree, context, suits, [&](const Rule& rule, const Attempt* traced) {
      return rule.offer<Result>(tree, context, [&](const Case& which, Result result) {
        if (traced) trace(*traced, which, detail::tree_in(result));
        return take(std::move(result));
      });
    });
  }
  static void trace(const Attempt& attempt, const Case& which, const Tree& result);
};

// One rule's turn: a pass over a whole tree or, in an on-demand batch, a question about one node.
struct Attempt {
  const Phase& phase;
  const Phase::Batch& batch;
  const Phase::Step& step;
  const Tree& tree;
  Context& context;
};

// Hears of all that a phase's rules do. Attempts nest where a rule runs other rules.
class Tracer {
 public:
  virtual ~Tracer() = default;
  virtual void began(const Attempt& /*attempt*/) {}
  // `after` is absent if an on-demand rule's value holds no tree.
  virtual void fired(const Attempt& /*attempt*/, const Case& /*which*/, const Tree& /*before*/,
                     const Tree& /*after*/) {}
  // `result` is the whole tree after a pass. It is absent after a question, and after an error.
  virtual void ended(const Attempt& /*attempt*/, const Tree& /*result*/) noexcept {}
};

}  // namespace graft
