#include "graft/planner/cost/descend.h"
#include "graft/planner/physical/join_search.h"
#include "graft/planner/physical/rules.h"

namespace graft::planner {
namespace {

// A cluster's inputs are ordered before it, as their estimates depend on it.
Plan order_joins(const Plan& root, Estimator& estimator) {
  struct Task {
    Plan plan;
    std::optional<JoinCluster> cluster{};
  };
  const auto find_inputs = [](Task& task) {
    std::vector<Task> inputs;
    if (!task.plan.may_contain(Join)) return inputs;
    if (JoinCluster::starts_at(task.plan)) task.cluster.emplace(task.plan);
    for (const Plan& input : task.cluster ? task.cluster->inputs : task.plan.children()) {
      inputs.push_back({input});
    }
    return inputs;
  };
  const auto order = [&](Task& task, std::span<Plan> inputs) {
    if (!task.cluster) return with_children(task.plan, inputs);
    task.cluster->inputs.assign(inputs.begin(), inputs.end());
    const Plan joined = search_join_order(JoinGraph(*task.cluster, estimator), estimator);
    const Attributes& columns = output_of(task.plan);
    return output_of(joined) == columns ? joined : Project(to_exprs(columns), joined);
  };
  return descend<Plan>(Task{root}, find_inputs, order);
}

}  // namespace

// OrderJoins: inner, semi and anti joins run in the order that costs least.
//   FROM a, b, c WHERE a.x = c.x AND b.y = c.y   =>   FROM a JOIN c USING (x) JOIN b USING (y)
// A conjunct that can fail, unless it is a key, stays behind all that it came after.
GRAFT_RULE(OrderJoins, .order = Order::root_only) {
  GRAFT_CASE((plan), plan = any<Plan>()) { return order_joins(plan, context.get<Estimator>()); };
}

}  // namespace graft::planner
