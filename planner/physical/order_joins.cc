#include "graft/planner/cost/descend.h"
#include "graft/planner/physical/join_space.h"
#include "graft/planner/physical/rules.h"

namespace graft::planner {
namespace {

Plan in_best_order(const JoinCluster& cluster, const ColumnSet& wanted, Context& context) {
  JoinSpace graph(cluster, wanted, context);
  const auto* enumerator = context.find<const JoinEnumerator>();
  if (!enumerator) return graph.plan_of(graph.built_in_order());
  const JoinTree* tree = enumerator->order(graph, context);
  if (graph.is_complete(tree)) return graph.plan_of(tree);
  throw Error("INVALID_JOIN_ORDER",
              fmt::format("The join enumerator did not give a tree of all {} inputs of its graph.",
                          graph.inputs().size()));
}

// A cluster's inputs are ordered before it, as their estimates depend on it.
Plan order_joins(const Plan& root, Context& context) {
  struct Task {
    Plan plan;
    std::optional<JoinCluster> cluster{};
    ColumnSet wanted{};
  };
  // On the way down, what the nodes so far read. Only a node's ancestors can read its columns.
  ColumnSet read = output_ids(root);
  const auto find_inputs = [&](Task& task) {
    std::vector<Task> inputs;
    if (!task.plan.may_contain(Join) && !task.plan.may_contain(MarkJoin)) return inputs;
    if (!JoinCluster::starts_at(task.plan)) {
      read |= task.plan.facts().needs;
      for (const Plan& child : task.plan.children()) inputs.push_back({child});
      return inputs;
    }
    task.cluster.emplace(task.plan);
    task.wanted = read & output_ids(task.plan);
    for (const JoinCluster::Step& step : task.cluster->steps) read |= step.node.facts().needs;
    for (const JoinCluster::Input& input : task.cluster->inputs) inputs.push_back({input.plan});
    return inputs;
  };
  const auto order = [&](Task& task, std::span<Plan> inputs) {
    if (!task.cluster) return with_children(task.plan, inputs);
    for (size_t i = 0; i < inputs.size(); ++i) task.cluster->inputs[i].plan = inputs[i];
    const Plan joined = in_best_order(*task.cluster, task.wanted, context);
    Attributes columns = output_of(task.plan);
    std::erase_if(columns,
                  [&](const auto& column) { return !output_ids(joined).contains(column->id); });
    return output_of(joined) == columns ? joined : Project(to_exprs(columns), joined);
  };
  return descend<Plan>(Task{root}, find_inputs, order);
}

}  // namespace

// OrderJoins: joins of all types run in the order that costs least.
//   FROM a LEFT JOIN b USING (x) JOIN c USING (y)   =>   FROM a JOIN c USING (y) LEFT JOIN b USING
//   (x)
// Nothing moves in or out of a side that is padded with NULLs, but for a left join whose condition
// rejects them. A conjunct that can fail, unless it is a key, stays behind all that it came after.
GRAFT_RULE(OrderJoins, .order = Order::root_only) {
  GRAFT_CASE((plan), plan = any<Plan>()) { return order_joins(plan, context); };
}

}  // namespace graft::planner
