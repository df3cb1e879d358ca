#include "graft/planner/physical/join_cluster.h"

#include "graft/planner/cost/descend.h"

namespace graft::planner {
namespace {

// The child of a node that a cluster can reach through, else null.
const Plan* through(const Plan& plan) {
  if (const auto* filter = plan.as(Filter)) {
    return deterministic(filter->condition) ? &filter->child : nullptr;
  }
  const auto* project = plan.as(Project);
  const auto is_column = [](const Expr& column) { return column.is(Attribute); };
  return project && std::ranges::all_of(project->columns, is_column) ? &project->child : nullptr;
}

std::pair<const Plan*, const Plan*> sides_of(const Plan& plan) {
  if (const auto* mark = plan.as(MarkJoin)) return {&mark->left, &mark->right};
  const auto* join = plan.as(Join);
  if (join->type == JoinType::right) return {&join->right, &join->left};
  return {&join->left, &join->right};
}

}  // namespace

JoinType type_of_step(const Plan& node) {
  if (const auto* join = node.as(Join)) return join->type;
  return node.is(MarkJoin) ? JoinType::single : JoinType::inner;
}

Exprs conjuncts_of_step(const Plan& node) {
  if (const auto* join = node.as(Join)) return conjuncts(join->condition);
  if (const auto* filter = node.as(Filter)) return conjuncts(filter->condition);
  Exprs all = conjuncts(node.as(MarkJoin)->condition);
  for (Expr& test : conjuncts(node.as(MarkJoin)->test)) all.push_back(std::move(test));
  return all;
}

bool JoinCluster::starts_at(const Plan& plan) {
  // Stacked filters and projections are merged by now, so a longer look would find nothing.
  const Plan* node = &plan;
  for (int depth = 0; node && depth < 4; ++depth, node = through(*node)) {
    if (const auto* join = node->as(Join)) {
      // That is how a scalar subquery stands alone, and it is one input.
      const bool is_scalar = join->type == JoinType::single && join->left.is(Values);
      return !is_scalar && deterministic(join->condition);
    }
    if (const auto* mark = node->as(MarkJoin)) {
      return deterministic(mark->condition) && deterministic(mark->test);
    }
  }
  return false;
}

JoinCluster::JoinCluster(const Plan& root) {
  struct Task {
    const Plan* plan;
    size_t zone = 0;
    bool whole = false;
  };
  struct Taken {
    size_t begin = 0;
    size_t zone = 0;
  };
  const auto take_apart = [&](Task& task) -> std::vector<Task> {
    using enum JoinType;
    task.whole = task.whole || !starts_at(*task.plan);
    if (task.whole) return {};
    if (const Plan* child = through(*task.plan)) return {{child, task.zone}};
    const JoinType type = type_of_step(*task.plan);
    const auto [first, second] = sides_of(*task.plan);
    // Nothing can move into such a side or out of it, so it is a cluster of its own.
    const bool sealed = type == semi || type == anti || type == single;
    return {{first, type == full ? zones++ : task.zone},
            {second, type == inner ? task.zone : zones++, sealed}};
  };
  const auto note = [&](Task& task, std::span<Taken> sides) {
    if (task.whole) {
      inputs.push_back({*task.plan, task.zone});
      return Taken{inputs.size() - 1, task.zone};
    }
    if (!task.plan->is(Project)) {
      steps.push_back({*task.plan, sides.front().begin, sides.back().begin, inputs.size(),
                       task.zone, sides.front().zone, sides.back().zone});
    }
    return Taken{sides.front().begin, task.zone};
  };
  descend<Taken>(Task{&root}, take_apart, note);
}

}  // namespace graft::planner
