// After this, nothing in a plan compares, hashes or sorts a value whose type has its own order. So
// the optimizer, the sources and the operators need not know that such types exist. The functions
// on arrays and maps, `greatest` and `least` take the keys themselves.

#include "graft/algebra/algebra.h"
#include "graft/algebra/plans/renumber.h"
#include "graft/algebra/plans/repartition.h"
#include "graft/algebra/plans/window.h"
#include "graft/algebra/user_types/behaviour.h"
#include "graft/algebra/user_types/keys.h"
#include "graft/analyzer/user_types/user_types.h"

namespace graft::analyzer {
namespace {

bool is_keyed(const Expr& expr) { return has_own_order(type_of(expr)); }
bool any_keyed(const Exprs& exprs) { return std::ranges::any_of(exprs, is_keyed); }

Expr key_of(const Expr& value, Context& context) {
  return is_keyed(value) ? call(key_function, {value}, context) : value;
}

// The first `kept` stay as they are.
Exprs keys_of(Exprs values, Context& context, size_t kept = 0) {
  for (Expr& value : std::span(values).subspan(kept)) value = key_of(value, context);
  return values;
}

Expr named_key(const AttributeRef& column, Context& context) {
  return is_keyed(column) ? new_alias(key_of(column, context), "key", context) : Expr(column);
}

// The function and the arguments to use in place of these. Absent if it does not compare them.
std::optional<Ref<AggregateCallKind>> by_keys(const std::string& name, const Exprs& values,
                                              Context& context) {
  const auto aggregate = [&](const std::string& function, Exprs arguments) {
    return Ref<AggregateCallKind>(call(function, std::move(arguments), context));
  };
  if (name == "min" || name == "max") {
    return aggregate(name + "_by", {values[0], key_of(values[0], context)});
  }
  if (name == "min_by" || name == "max_by" || name == "listagg" || name == "string_agg") {
    return aggregate(name, keys_of(values, context, 1));
  }
  if (name == "approx_count_distinct") return aggregate(name, keys_of(values, context));
  return std::nullopt;
}

Expr distinct_by_keys(const Ref<AggregateCallKind>& use, Context& context) {
  const std::string& name = use->function.name;
  if (name == "count") return use.with(AggregateCall.arguments = keys_of(use->arguments, context));
  const Ref<AggregateCallKind> all(call("collect_list", use->arguments, context));
  const Expr set = call("array_distinct", {all.with(AggregateCall.filter = use->filter)}, context);
  return name == "collect_set" ? call("sort_array", {set}, context) : set;
}

// A group shows the first of its values. That is a new column with an old id, so all below it is
// renumbered.
Plan grouped_by_keys(const Plan& plan, Context& context) {
  const Ref<AggregateKind> copy(with_fresh_ids(plan, context, outer_references(plan)));
  Exprs inputs = to_exprs(output_of(copy->child));
  Exprs keys;
  Exprs aggregates = copy->aggregates;
  Exprs results = to_exprs(output_of(copy));
  for (const Expr& key : copy->keys) {
    if (!is_keyed(key)) {
      keys.push_back(key);
      continue;
    }
    if (key.is(Alias)) inputs.push_back(key);
    const AttributeRef value = to_attribute(key);
    aggregates.push_back(new_alias(call("first", {value}, context), value->name, context));
    const Expr first = to_attribute(aggregates.back());
    results[keys.size()] = value->nullable ? first : call(not_null_function, {first}, context);
    keys.push_back(named_key(value, context));
  }
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = Alias(results[i], output_of(plan)[i]->name, output_of(plan)[i]->id);
  }
  return Project(results, Aggregate(keys, aggregates, Project(inputs, copy->child)));
}

GRAFT_RULE(UseKeys, .scope = Scope::enter_nested) {
  GRAFT_CASE((test), test = Comparison(that(is_keyed), _) | In(that(is_keyed), _) |
                            SortOrder(that(is_keyed), _, _) | Call("hash", that(any_keyed)) |
                            Call("xxhash64", that(any_keyed))) {
    return test.map_children([&](const Expr& operand) { return key_of(operand, context); });
  };
  GRAFT_CASE((values, plan), InSubquery(values, plan), when(any_keyed(values))) {
    Exprs keys;
    for (const AttributeRef& column : output_of(plan)) keys.push_back(named_key(column, context));
    return InSubquery(keys_of(values, context), Project(keys, plan));
  };
  GRAFT_CASE((use), use = AggregateCall(_, that(any_keyed), _, _)) {
    const auto keyed = by_keys(use->function.name, use->arguments, context);
    if (keyed) return keyed->with(AggregateCall.filter = use->filter);
    if (!use->distinct && use->function.name != "collect_set") return {};
    return distinct_by_keys(use, context);
  };
  GRAFT_CASE((use), use = WindowCall.where(), when(any_keyed(use->arguments))) {
    const auto keyed = by_keys(use->function.name, use->arguments, context);
    if (!keyed) return {};
    return use.with(WindowCall.function = (*keyed)->function,
                    WindowCall.arguments = (*keyed)->arguments);
  };
  GRAFT_CASE((node), node = Aggregate(that(any_keyed), _, _)) {
    return grouped_by_keys(node, context);
  };
  GRAFT_CASE((node), node = Window(that(any_keyed), _, _, _)) {
    return node.with(Window.partition = keys_of(node->partition, context));
  };
  GRAFT_CASE((node), node = Repartition(_, that(any_keyed), _)) {
    return node.with(Repartition.keys = keys_of(node->keys, context));
  };
}

}  // namespace

// CompareByKeys: a type's own equality and order are those of its keys.
//   a < b        =>   type_key(a) < type_key(b)
//   GROUP BY a   =>   first(a) ... GROUP BY type_key(a)
//   max(a)       =>   max_by(a, type_key(a))
GRAFT_RULE(CompareByKeys, .order = Order::root_only, .mandatory = true) {
  GRAFT_CASE((plan), plan = any<Plan>(), when(any_user_types())) {
    return UseKeys()(plan, context);
  };
}

Value KeyedEvaluator::evaluate(const Expr& expr, Context& context) const {
  return by_storage_->evaluate(UseKeys()(expr, context), context);
}

}  // namespace graft::analyzer
