// Turns a logical plan into the cheapest physical one that the strategies offer.

#include <absl/container/node_hash_map.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>

#include "graft/algebra/interfaces/cost_model.h"
#include "graft/algebra/interfaces/join_order.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/interfaces/row_estimates.h"
#include "graft/algebra/interfaces/settings.h"
#include "graft/planner/cost/descend.h"
#include "graft/planner/cost/estimator.h"
#include "graft/planner/physical/rules.h"
#include "graft/rules/registry.h"

namespace graft::planner {
namespace {

class Chooser {
 public:
  Chooser(const Phase& phase, CachingEstimator& estimator, Context& context)
      : phase_(phase), estimator_(estimator), context_(context) {}

  Physical choose(const Plan& root) {
    weigh(root);
    if (const Goal& goal = goals_.at(root.node()); goal.best.plan) {
      if (report_) report_->cost = goal.best.cost;
      return assemble(goal.best.plan, root);
    }
    throw Error("NO_PLANNING_STRATEGY",
                fmt::format("No strategy can run the plan node {}.", unplanned_.kind().name),
                unplanned_.origin());
  }

 private:
  // A logical node that some candidate leaves for later.
  struct Goal {
    Plan plan;
    std::vector<Candidate> candidates{};
    Candidate best{};  // with the cost of its PlanLaters. Empty while it is being weighed.
  };

  static Plans left_for_later(const Candidate& candidate) {
    Plans plans;
    for (const auto& later : collect(candidate.plan, PlanLater)) plans.push_back(later->plan);
    return plans;
  }

  void weigh(const Plan& root) {
    struct Task {
      Plan plan;
      Goal* goal = nullptr;  // null if another task has weighed the node
      std::vector<Plans> inputs{};
    };
    const auto ask = [&](Task& task) {
      std::vector<Task> subtasks;
      const auto [entry, added] = goals_.try_emplace(task.plan.node(), Goal{task.plan});
      if (!added) return subtasks;
      task.goal = &entry->second;
      task.goal->candidates = phase_.all<Candidate>(task.plan, context_);
      if (task.goal->candidates.empty()) unplanned_ = task.plan;
      for (const Candidate& candidate : task.goal->candidates) {
        for (const Plan& input : task.inputs.emplace_back(left_for_later(candidate))) {
          subtasks.push_back({input});
        }
      }
      return subtasks;
    };
    const auto decide = [&](Task& task, auto /*results*/) {
      for (size_t i = 0; i < task.inputs.size(); ++i) {
        consider(*task.goal, std::move(task.goal->candidates[i]), task.inputs[i]);
      }
      if (task.goal && !task.goal->best && !unplanned_) unplanned_ = task.plan;
      return 0;
    };
    descend<int>(Task{root}, ask, decide);
  }

  // The first of equally cheap candidates wins.
  void consider(Goal& goal, Candidate candidate, const Plans& inputs) const {
    if (costs_ && !candidate.plan.is(HashJoinExec)) {
      candidate.cost = costs_->candidate_cost(goal.plan, candidate, context_);
    }
    for (const Plan& input : inputs) {
      const Candidate& below = goals_.at(input.node()).best;
      if (!below) return;
      candidate.cost += below.cost;
    }
    if (!goal.best || candidate.cost < goal.best.cost) goal.best = std::move(candidate);
  }

  // Puts the best candidates in place of their PlanLaters.
  Physical assemble(const Physical& best, const Plan& root) {
    struct Task {
      Physical node;
      Plan chosen_for{};
    };
    const auto open = [&](Task& task) {
      while (const auto* later = task.node.as(PlanLater)) {
        task.chosen_for = later->plan;
        task.node = goals_.at(task.chosen_for.node()).best.plan;
      }
      std::vector<Task> subtasks;
      for (Physical& child : task.node.children()) subtasks.push_back({std::move(child)});
      return subtasks;
    };
    const auto close = [&](Task& task, std::span<Physical> children) {
      Physical node = with_children(task.node, children);
      if (!task.chosen_for) return node;
      node.adopt_origin(task.chosen_for.origin());
      estimator_.note_choice(node, task.chosen_for);
      if (report_) report(node, task.chosen_for);
      return node;
    };
    return descend<Physical>(Task{best, root}, open, close);
  }

  void report(const Physical& node, const Plan& plan) const {
    report_->rows.try_emplace(node, estimator_.of(plan).rows);
    // One candidate may hold both a filter and its scan, which then gives at most the table's rows.
    const auto* filter = plan.as(Filter);
    if (!filter || !filter->child.is(Scan)) return;
    for (const auto& scan : collect(node, ScanExec)) {
      report_->rows.try_emplace(scan, estimator_.of(filter->child).rows);
    }
  }

  const Phase& phase_;
  CachingEstimator& estimator_;
  Context& context_;
  RowEstimates* report_ = context_.find<RowEstimates>();
  const CostModel* costs_ = context_.find<const CostModel>();
  absl::node_hash_map<const Node*, Goal> goals_;
  Plan unplanned_;
};

// Puts into the context the plugin's part of the planner that a setting names, if it names one.
template <class Part>
void provide_chosen(std::string_view key, Context& context) {
  const auto* settings = context.find<const Settings>();
  const auto name = settings ? settings->get(key) : std::nullopt;
  if (!name || absl::EqualsIgnoreCase(*name, "default")) return;
  const auto& registry = context.get<const Registry>();
  if (const auto part = registry.find<Part>(*name)) return context.provide(*part);
  std::vector<std::string> names = registry.names<Part>();
  names.emplace_back("default");
  throw Error(
      "INVALID_CONF_VALUE.OUT_OF_RANGE_OF_OPTIONS",
      fmt::format("The setting {} takes {}, not '{}'.", key, absl::StrJoin(names, " or "), *name));
}

Physical choose_plan(const Plan& plan, Context& outer) {
  const auto phase = outer.get<const Registry>().require_phase(phases::planning);
  Context context(&outer);
  provide_chosen<CardinalityEstimator>("graft.planner.estimator", context);
  provide_chosen<CostModel>("graft.planner.costModel", context);
  provide_chosen<JoinEnumerator>("graft.planner.joinEnumerator", context);
  CachingEstimator estimator(*phase, context);
  context.provide<Estimator>(estimator);
  context.provide(estimator);

  const Plan ordered(phase->run_batch(join_order_batch, plan, context));
  const Physical chosen = Chooser(*phase, estimator, context).choose(ordered);
  if (auto* report = context.find<RowEstimates>()) report->chosen = chosen;
  return Physical(phase->run_batch(join_filters_batch, chosen, context));
}

}  // namespace

// ChoosePlan: orders the joins, takes the cheapest of the strategies' candidates, and places join
// filters.
GRAFT_RULE_TO(ChoosePlan, Physical, .order = Order::root_only, .mandatory = true) {
  GRAFT_CASE((plan), plan = any<Plan>()) { return choose_plan(plan, context); };
}

}  // namespace graft::planner
