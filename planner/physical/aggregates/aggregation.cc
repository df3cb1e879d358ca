#include "graft/planner/physical/aggregates/aggregation.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "graft/algebra/interfaces/settings.h"
#include "graft/planner/cost/columns.h"
#include "graft/planner/cost/costs.h"
#include "graft/planner/cost/tables.h"
#include "graft/planner/physical/rules.h"

namespace graft::planner {
namespace {

// The runtime indexes an array with such a key.
bool is_dense(const Expr& key, const Estimate& input) {
  if (type_of(key).storage() > Storage::i64) return false;
  const ColumnEstimate values = estimate_values(key, input);
  if (!values.range) return false;
  const double positions = (values.range->max - values.range->min) / step_of(type_of(key));
  return positions <= std::min(input.rows, std::max(2 * values.distinct, 400'000.0));
}

// With such a key it needs no look-up at all.
bool is_sorted(const Expr& key, const Estimate& input) {
  const auto* sample = distribution_of(estimate_values(key, input));
  return type_of(key).storage() <= Storage::i64 && sample && sample->ascending;
}

bool has_distinct_call(const Exprs& aggregates) {
  return std::ranges::any_of(calls_in(aggregates), [](const CallRef& c) { return c->distinct; });
}

}  // namespace

bool is_preferred(std::string_view strategy, Context& context) {
  const auto& settings = context.get<const Settings>().all();
  const auto names = settings.find("graft.planner.prefer");
  if (names == settings.end()) return false;
  const std::vector<std::string_view> list = absl::StrSplit(names->second, absl::ByAnyChar(", "));
  return std::ranges::count(list, strategy) != 0;
}

double lookup_cost(const Exprs& keys, const Estimate& input, double groups) {
  if (keys.empty()) return 0;
  if (keys.size() == 1 && is_sorted(keys[0], input)) return grouping_cost(0) / 5;
  if (keys.size() == 1 && is_dense(keys[0], input)) return grouping_cost(groups) / 5;
  double cost = grouping_cost(groups);
  for (const Expr& key : keys) cost += type_of(key).storage() >= Storage::string ? 5 : 1;
  return cost;
}

Exprs with_calls_replaced(const Exprs& aggregates,
                          absl::FunctionRef<Expr(const CallRef&)> replace) {
  const Expr replaced = Tuple(aggregates).transform(GRAFT_CASES {
    GRAFT_CASE((call), call = AggregateCall.where()) { return replace(call); };
  });
  return replaced.as(Tuple)->values;
}

Exprs substituted(const Exprs& exprs, const Substitution& replacements) {
  return replacements.empty() ? exprs : substitute(Tuple(exprs), replacements).as(Tuple)->values;
}

Ref<AggregateKind> without_projects(Ref<AggregateKind> aggregate) {
  Plan child = aggregate->child;
  Exprs keys = aggregate->keys;
  Exprs aggregates = aggregate->aggregates;
  for (bool computed = false; !computed && child.is(Project) && deterministic(child);) {
    const auto* project = child.as(Project);
    const Substitution values = aliases_in(project->columns);
    computed = !values.empty();
    aggregates = substituted(aggregates, values);
    for (Expr& key : keys) {
      const auto* column = key.as(Attribute);
      const Expr value = substitute(key, values);
      key = column && value != key ? Alias(value, column->name, column->id) : value;
    }
    child = Plan(project->child);
  }
  if (child == aggregate->child) return aggregate;
  return Ref<AggregateKind>(Aggregate(keys, aggregates, child));
}

Expr NamedCalls::take(const Expr& aggregate) {
  const Expr value = without_alias(aggregate);
  if (aggregate.is(Alias) && value.is(AggregateCall) && is_new(value)) return add(aggregate);
  return aggregate.transform_down(GRAFT_CASES {
    GRAFT_CASE((call), call = AggregateCall.where()) {
      return is_new(call) ? add(new_alias(call, call->function.name, context_)) : columns_[call];
    };
  });
}

Expr NamedCalls::add(const Expr& alias) {
  aliases_.push_back(alias);
  return columns_[without_alias(alias)] = to_attribute(alias);
}

Physical with_results(const Exprs& keys, const Exprs& aggregates, Context& context,
                      absl::FunctionRef<Physical(const Exprs& calls)> make) {
  NamedCalls calls(context);
  Exprs results = to_exprs(to_attributes(keys));
  for (const Expr& named : aggregates) results.push_back(calls.take(named));
  Physical plan = make(calls.aliases());
  return calls.aliases() == aggregates ? plan : ProjectExec(results, plan);
}

// PlanAggregates: the calls are computed by hashing, and any expressions over them afterwards.
//   SELECT sum(a) / count(a), sum(a)   =>   SELECT s / c, s FROM (SELECT sum(a) s, count(a) c)
GRAFT_RULE_TO(PlanAggregates, Candidate, .mandatory = true) {
  GRAFT_CASE((node, keys, aggregates, child), node = Aggregate(keys, aggregates, child),
             when(!has_distinct_call(aggregates))) {
    const Estimate& input = estimate(child, context);
    double cost = lookup_cost(keys, input, estimate(node, context).rows);
    const Physical plan = with_results(keys, aggregates, context, [&](const Exprs& calls) {
      cost += expression_cost(calls);
      return HashAggregateExec(keys, calls, PlanLater(child));
    });
    return {plan, input.rows * cost};
  };
}

}  // namespace graft::planner
