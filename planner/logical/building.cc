#include "graft/planner/logical/building.h"

#include <absl/container/flat_hash_set.h>

#include "graft/algebra/interfaces/function.h"

namespace graft::optimizer {

Exprs without_repeats(const Exprs& exprs) {
  if (exprs.size() < 2) return exprs;
  absl::flat_hash_set<Expr> seen(exprs.size());
  return only(exprs, [&](const Expr& e) { return seen.insert(e).second || !deterministic(e); });
}

Exprs substituted(const Exprs& exprs, const Substitution& replacements) {
  if (exprs.empty() || replacements.empty()) return exprs;
  return substitute(Tuple(exprs), replacements).as(Tuple)->values;
}

Exprs inlined(const Exprs& named, const Substitution& replacements) {
  Exprs result = substituted(named, replacements);
  for (size_t i = 0; i < named.size(); ++i) {
    if (!named[i].is(Attribute) || result[i] == named[i]) continue;
    result[i] = redefined(AttributeRef(named[i]), result[i]);
  }
  return result;
}

Substitution by_position(const Attributes& from, const Exprs& to) {
  Substitution replacements(from.size());
  for (size_t i = 0; i < from.size(); ++i) replacements.emplace(from[i]->id, to[i]);
  return replacements;
}

Plan filtered(const Plan& plan, const Exprs& conditions) {
  if (conditions.empty()) return plan;
  const auto* filter = plan.as(Filter);
  if (!filter || !deterministic(filter->condition)) return Filter(conjunction(conditions), plan);
  return Filter(conjunction(concatenated({filter->condition}, conditions)), filter->child);
}

Plan projected(const Plan& plan, Exprs columns) {
  const auto same = [](const Expr& a, const Expr& b) { return a == b; };
  if (std::ranges::equal(columns, output_of(plan), same)) return plan;
  return Project(std::move(columns), plan);
}

Plan extended(const Plan& plan, const Exprs& columns) {
  return columns.empty() ? plan : Project(concatenated(columns_of(plan), columns), plan);
}

Plan one_row() { return Values(Attributes(), Exprs{Tuple(Exprs())}); }

Plan emptied(const Plan& plan) {
  const Exprs distinct = without_repeats(columns_of(plan));
  return projected(Values(to_attributes(distinct), Exprs()), columns_of(plan));
}

Copy fresh_copy(const Plan& plan, Context& context) {
  absl::flat_hash_map<ColumnId, ColumnId> ids;
  const auto renamed = [&](ColumnId id) {
    if (outer_references(plan).contains(id)) return id;
    const auto [entry, added] = ids.try_emplace(id);
    if (added) entry->second = context.fresh_id();
    return entry->second;
  };
  const Plan copy = plan.transform(GRAFT_CASES {
    GRAFT_CASE((a), a = Attribute.where()) { return a.with(Attribute.id = renamed(a->id)); };
    GRAFT_CASE((a), a = Alias.where()) { return a.with(Alias.id = renamed(a->id)); };
  });
  return {copy, by_position(output_of(plan), columns_of(copy))};
}

AggregateSteps split_aggregates(const Exprs& aggregates,
                                absl::FunctionRef<Expr(const Expr&, const Expr&)> finish) {
  AggregateSteps steps;
  absl::flat_hash_map<Expr, Expr> results;
  const Expr split = Tuple(aggregates).transform(GRAFT_CASES {
    GRAFT_CASE((call), call = AggregateCall.where()) {
      Expr& result = results[call];
      if (result && deterministic(call)) return result;
      steps.calls.push_back(new_alias(call, call->function.name, context));
      return result = finish(to_attribute(steps.calls.back()), call);
    };
  });
  steps.results = split.as(Tuple)->values;
  return steps;
}

Expr or_empty_result(const Expr& value, const Expr& aggregate_call, Context& context) {
  if (nullable(aggregate_call)) return value;
  const Expr plain = Ref<AggregateCallKind>(aggregate_call).with(AggregateCall.distinct = false);
  const auto accumulator = bind_accumulator(plain, context);
  std::vector<uint64_t> state(accumulator->state_size() / sizeof(uint64_t));
  std::byte* const group = reinterpret_cast<std::byte*>(state.data());
  return Coalesce(Exprs{value, Literal(value_at(accumulator->finish({{&group, 1}}), 0))});
}

}  // namespace graft::optimizer
