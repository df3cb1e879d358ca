#include "graft/rules/phase.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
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

// Runs batches over one input.
class Executor {
 public:
  Executor(const Tree& input, Context& context, std::span<const Contract> contracts)
      : input_(input),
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
    std::vector<Settled> settled(batch.steps.size());
    std::vector<std::string> still_firing;
    for (int iteration = 1; still_firing.empty(); ++iteration) {
      const Tree before = tree_;
      for (size_t i = 0; i < batch.steps.size(); ++i) {
        const bool changed = apply(batch, batch.steps[i], &settled[i]);
        if (changed && iteration >= options_.max_iterations)
          still_firing.push_back(batch.steps[i].rule.name());
      }
      if (tree_ == before) return;
    }
    throw Error("MAX_ITERATIONS_REACHED",
                absl::StrCat("The batch ", batch.name, " reached no fixed point in ",
                             options_.max_iterations, " iterations. Rules still firing: ",
                             absl::StrJoin(still_firing, ", "), "."));
  }

  // True if the rule changed the tree.
  bool apply(const Phase::Batch& batch, const Phase::Step& step, Settled* settled) {
    const Rule& rule = step.rule;
    if (!tree_ || !rule.may_match_within(tree_) || is_excluded(rule, options_)) return false;
    TransformOptions options{.settled = settled};
    if (Tracer* tracer = options_.tracer) {
      options.on_fire = [&, tracer](const Case& which, const Tree& before, const Tree& after) {
        tracer->fired(batch.name, rule, which, before, after);
      };
    }
    Tree result = rule.rewrite(tree_, context_, std::move(options));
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

  const Tree& input_;
  Tree tree_;
  Context& context_;
  CurrentContext current_;
  const RunOptions& options_;
  std::span<const Contract> contracts_;
};

}  // namespace

Tree Phase::run(const Tree& tree, Context& context) const {
  Executor executor(tree, context, contracts);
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
  Executor executor(tree, context, {});
  executor.run(*found);
  return executor.tree();
}

bool Phase::excluded(const Rule& rule, const Context& context) {
  return is_excluded(rule, options_in(context));
}

}  // namespace graft
