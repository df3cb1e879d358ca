#include <ranges>

#include "graft/algebra/plans/dependencies.h"
#include "graft/planner/cost/costs.h"
#include "graft/planner/physical/aggregates/aggregation.h"
#include "graft/planner/physical/rules.h"

namespace graft::planner {
namespace {

// Few groups of strings are found by their dictionary codes, which is quicker still.
constexpr double fewest_groups = 5'000;
// For each carried key: passing it over in a row, and keeping it in a group.
constexpr double passing_cost = 1;
constexpr double keeping_cost = 10;

// The keys that the others decide. Strings are tried first, since they cost most to hash. A key
// that cannot be NULL stays one, because `first` is nullable.
ColumnSet decided_keys(const AggregateNode& aggregate) {
  std::vector<ColumnId> strings;
  std::vector<ColumnId> others;
  for (const Expr& key : aggregate.keys | std::views::reverse) {
    const auto* column = key.as(Attribute);
    if (column)
      (column->type.storage() >= Storage::string ? strings : others).push_back(column->id);
  }
  strings.insert(strings.end(), others.begin(), others.end());
  const ColumnSet deciding = dependencies(aggregate.child).reduced(strings);
  ColumnSet decided;
  for (const Expr& key : aggregate.keys) {
    const auto* column = key.as(Attribute);
    if (!column || !column->nullable || deciding.contains(column->id)) continue;
    if (column->type.is_floating() || agreeing_means_identical(column->type))
      decided.insert(column->id);
  }
  return decided;
}

// A group's key is never -0.0, and adding 0.0 makes that positive.
Expr as_grouped(const Expr& key) {
  const DataType type = type_of(key);
  return type.is_floating() ? Add(key, Literal(Value::of_real(type, 0.0))) : key;
}

Candidate carrying(const Ref<AggregateKind>& aggregate, Context& context) {
  const bool preferred = is_preferred("CarryDecidedKeys", context);
  const double groups = estimate(aggregate, context).rows;
  const auto is_distinct = [](const CallRef& call) { return call->distinct; };
  if (!preferred && groups < fewest_groups) return {};
  if (std::ranges::any_of(calls_in(aggregate->aggregates), is_distinct)) return {};

  const ColumnSet decided = decided_keys(*aggregate);
  Exprs keys;
  Exprs results;
  NamedCalls calls(context);
  for (const Expr& key : aggregate->keys) {
    const AttributeRef column = to_attribute(key);
    if (decided.contains(column->id)) {
      results.push_back(
          Alias(as_grouped(calls.take(call("first", {key}, context))), column->name, column->id));
    } else {
      keys.push_back(key);
      results.push_back(column);
    }
  }
  if (decided.empty() || keys.empty()) return {};
  for (const Expr& named : aggregate->aggregates) results.push_back(calls.take(named));

  const Estimate& input = estimate(aggregate->child, context);
  const auto carried = static_cast<double>(decided.size());
  const double row_cost = lookup_cost(keys, input, groups) +
                          expression_cost(aggregate->aggregates) + carried * passing_cost;
  const Physical plan = HashAggregateExec(keys, calls.aliases(), PlanLater(aggregate->child));
  return {ProjectExec(results, plan),
          preferred ? preferred_cost : input.rows * row_cost + groups * carried * keeping_cost};
}

}  // namespace

// CarryDecidedKeys: grouping keys that the others decide are taken from a group's first row, and
// neither hashed nor compared.
//   SELECT c.id, c.name, o.year, sum(o.total) FROM c JOIN o ON ... GROUP BY c.id, c.name, o.year
//     =>   SELECT c.id, first(c.name), o.year, sum(o.total) ... GROUP BY c.id, o.year
// Unless `c.id` is proven unique, it could come with two names.
GRAFT_RULE_TO(CarryDecidedKeys, Candidate) {
  GRAFT_CASE((aggregate), aggregate = Aggregate.where(), when(aggregate->keys.size() > 1)) {
    return carrying(aggregate, context);
  };
}

}  // namespace graft::planner
