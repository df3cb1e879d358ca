#include "graft/rules/phase.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <optional>
#include <span>

#include "graft/trees/error.h"

namespace graft {
namespace {

const RunOptions& options_in(const Context& context) {
  static const RunOptions defaults;
  const auto* options = context.find<const RunOptions>();
  return options ? *options : defaults;
}

bool is_excluded(const Rule& rule, const RunOptions& options) {
  return !rule.options().mandatory &&
         std::ranges::find(options.excluded_rules, rule.name()) != options.excluded_rules.end();
}

// Tells a tracer of an attempt's start and end.
class Traced {
 public:
  Traced(Tracer& tracer, const Attempt& attempt, const Tree& result)
      : tracer_(tracer), attempt_(attempt), result_(result) {
    tracer.began(attempt);
  }
  Traced(const Traced&) = delete;
  ~Traced() { tracer_.ended(attempt_, result_); }

 private:
  Tracer& tracer_;
  const Attempt& attempt_;
  const Tree& result_;
};

// Runs batches over one input.
class Executor {
 public:
  Executor(const Phase& phase, const Tree& input, Context& context,
           std::span<const Contract> contracts)
      : phase_(phase),
        input_(input),
        tree_(input),
        context_(context),
        current_(context),
        options_(options_in(context)),
        contracts_(contracts) {}

  const Tree& tree() const { return tree_; }

  void run(const Phase::Batch& batch) {
    if (batch.strategy == Strategy::fixed_point) {
      run_to_fixed_point(batch);
    } else {
      for (const Phase::Step& step : batch.steps) apply(batch, step, nullptr);
    }
  }

 private:
  void run_to_fixed_point(const Phase::Batch& batch) {
    struct Round {
      Tree start;
      std::vector<const Phase::Step*> fired{};
    };
    std::vector<Settled> settled(batch.steps.size());
    std::vector<Round> rounds;
    const auto rules_since = [&](auto round) {
      std::vector<std::string> names;
      for (const Phase::Step& step : batch.steps) {
        const auto has_it = [&](const Round& one) {
          return std::ranges::count(one.fired, &step) > 0;
        };
        if (std::any_of(round, rounds.end(), has_it)) names.push_back(step.rule.name());
      }
      return absl::StrJoin(names, ", ");
    };

    while (std::ssize(rounds) < options_.max_iterations) {
      Round& round = rounds.emplace_back(Round{tree_});
      for (size_t i = 0; i < batch.steps.size(); ++i) {
        if (apply(batch, batch.steps[i], &settled[i])) round.fired.push_back(&batch.steps[i]);
      }
      if (round.fired.empty() || (tree_ == round.start && is_harmless(round.fired))) return;
      const auto earlier = std::ranges::find(rounds, tree_, &Round::start);
      if (earlier == rounds.end()) continue;
      throw Error(
          "RULES_IN_A_CYCLE",
          absl::StrCat("The batch ", batch.name,
                       " reaches no fixed point: it comes back to a tree that it had before. "
                       "Rules in the cycle: ",
                       rules_since(earlier), "."));
    }
    // A huge tree may need more rounds than that, and is right without them.
    if (rounds.size() > 2 && is_harmless(rounds.back().fired) &&
        tree_.size() < rounds.end()[-3].start.size()) {
      return;
    }
    throw Error(
        "MAX_ITERATIONS_REACHED",
        absl::StrCat("The batch ", batch.name, " reached no fixed point in ",
                     options_.max_iterations, " iterations. Rules still firing: ",
                     rules_since(rounds.end() - std::min<ptrdiff_t>(std::ssize(rounds), 3)), "."));
  }

  // Rules that undo each other within a round leave a fine tree. A plugin's author needs to hear of
  // it, since that rule has no effect; where the phase's own rules do it, a user can do nothing.
  bool is_harmless(std::span<const Phase::Step* const> fired) const {
    return !options_.check_every_rule && std::ranges::all_of(fired, [&](const Phase::Step* step) {
      return step->module == phase_.module;
    });
  }

  // True if the rule changed the tree.
  bool apply(const Phase::Batch& batch, const Phase::Step& step, Settled* settled) {
    const Rule& rule = step.rule;
    Tracer* tracer = options_.tracer;
    if (!tree_ || !(tracer || rule.may_match_within(tree_)) || is_excluded(rule, options_)) {
      return false;
    }
    Tree result;
    if (tracer) {
      const Attempt attempt{phase_, batch, step, tree_, context_};
      const Traced traced(*tracer, attempt, result);
      const auto on_fire = [&](const Case& which, const Tree& before, const Tree& after) {
        tracer->fired(attempt, which, before, after);
      };
      result = rule.rewrite(tree_, context_, {.settled = settled, .on_fire = on_fire});
    } else {
      result = rule.rewrite(tree_, context_, {.settled = settled});
    }
    if (result.node() == tree_.node()) return false;
    if (options_.check_every_rule) check(batch, step, result);
    tree_ = std::move(result);
    return true;
  }

  // A contract such as "resolved" does not hold until late in its phase, so a rule is only at fault
  // if it breaks one that held.
  void check(const Phase::Batch& batch, const Phase::Step& step, const Tree& result) const {
    for (const Contract& contract : contracts_) {
      const auto problem = contract(input_, result);
      if (!problem || contract(input_, tree_)) continue;
      throw Error(
          "PLAN_VALIDATION_FAILED_RULE_IN_BATCH",
          absl::StrCat("The rule ", step.rule.name(), " of module ", step.module, ", in batch ",
                       batch.name, ", broke its phase's contract: ", *problem));
    }
  }

  const Phase& phase_;
  const Tree& input_;
  Tree tree_;
  Context& context_;
  CurrentContext current_;
  const RunOptions& options_;
  std::span<const Contract> contracts_;
};

}  // namespace

Tree Phase::run(const Tree& tree, Context& context) const {
  Executor executor(*this, tree, context, contracts);
  for (const Batch& batch : batches) {
    if (batch.strategy != Strategy::on_demand) executor.run(batch);
  }
  for (const Contract& contract : contracts) {
    if (const auto problem = contract(tree, executor.tree())) {
      throw Error("PLAN_VALIDATION_FAILED_RULE_EXECUTOR",
                  "The result of phase " + name + " breaks its contract: " + *problem);
    }
  }
  return executor.tree();
}

Tree Phase::run_batch(std::string_view batch, const Tree& tree, Context& context) const {
  const auto found = std::ranges::find(batches, batch, &Batch::name);
  if (found == batches.end()) {
    throw internal_error("The phase " + name + " has no batch " + std::string(batch) + ".");
  }
  Executor executor(*this, tree, context, {});
  executor.run(*found);
  return executor.tree();
}

void Phase::each_offer(const Tree& tree, Context& context, bool (*suits)(const Rule&),
                       Offer offer) const {
  const RunOptions& options = options_in(context);
  for (const Batch& batch : batches) {
    if (batch.strategy != Strategy::on_demand) continue;
    for (const Step& step : batch.steps) {
      const Rule& rule = step.rule;
      if (!rule.may_match_at(tree) || !suits(rule) || is_excluded(rule, options)) continue;
      const Attempt attempt{*this, batch, step, tree, context};
      const Tree none;
      std::optional<Traced> traced;
      if (options.tracer) traced.emplace(*options.tracer, attempt, none);
      if (!offer(rule, traced ? &attempt : nullptr)) return;
    }
  }
}

void Phase::trace(const Attempt& attempt, const Case& which, const Tree& result) {
  options_in(attempt.context).tracer->fired(attempt, which, attempt.tree, result);
}

}  // namespace graft
