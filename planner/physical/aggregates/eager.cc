// Eager aggregation (Yan and Larson, 1995): the first step of an aggregate runs below joins or in
// the inputs of a union. It comes after join ordering, and may stand between any two joins, or
// move one join to the end to stand below it.

#include <algorithm>

#include "graft/algebra/expressions/aggregate_steps.h"
#include "graft/algebra/plans/dependencies.h"
#include "graft/planner/cost/costs.h"
#include "graft/planner/physical/aggregates/aggregation.h"
#include "graft/planner/physical/aggregates/join_path.h"
#include "graft/planner/physical/rules.h"

namespace graft::planner {
namespace {

// Estimates err, so a first step must at least halve its rows.
constexpr double most_groups_per_row = 0.5;
constexpr double join_cost_per_row = 6;

bool ignores_repeats(const CallRef& call) {
  static constexpr std::string_view names[] = {"min",      "max",     "any_value", "first",
                                               "bool_and", "bool_or", "bit_and",   "bit_or"};
  const std::string_view name = call->function.name;
  return std::ranges::count(names, name.substr(0, name.find(':'))) != 0;
}

// A group shows one of its equal keys, and what is above could tell 0.0 from -0.0.
bool groups_exactly(const AttributeRef& column) { return agreeing_means_identical(column->type); }

// How a call is divided between the two sides of the joins.
enum class Division : uint8_t {
  none,
  below,      // its arguments
  by_choice,  // the results of a CASE go below, and its conditions choose among their states
  above,      // all of it, since it is the same for one row as for many copies
};

// The part of an aggregate that can be computed on the target of a path.
class FirstStep {
 public:
  FirstStep(const AggregateNode& aggregate, const std::vector<CallRef>& calls, JoinPath path)
      : path_(std::move(path)) {
    ColumnSet read = path_.read | references(aggregate.keys);
    for (const CallRef& call : calls) {
      if (call->filter && !is_below(call->filter)) read |= references(call->filter);
      switch (division_of(call)) {
        case Division::none:
          possible_ = false;
          return;
        case Division::below:
          break;
        case Division::by_choice:
          for (const Expr& branch : call->arguments[0].as(CaseWhen)->branches) {
            read |= references(branch.as(When)->condition);
          }
          break;
        case Division::above:
          read |= references(call);
      }
    }
    ColumnSet taken;
    for (const AttributeRef& column : output_of(path_.target)) {
      if (!read.contains(column->id) || taken.contains(column->id)) continue;
      taken.insert(column->id);
      keys_.push_back(column);
    }
  }

  // If not, neither is it for any input of the target.
  bool is_possible() const { return possible_; }
  // With no keys, it would make a row out of none.
  bool has_usable_keys() const {
    return !keys_.empty() && std::ranges::all_of(keys_, groups_exactly);
  }

  // `final_cost` is that of the aggregate itself.
  double saving(const Plan& top, double final_cost, size_t calls, Context& context) const {
    const Estimate& input = estimate(path_.target, context);
    const double groups = estimate(Aggregate(to_exprs(keys_), Exprs(), path_.target), context).rows;
    const double share = groups / input.rows;
    if (share > most_groups_per_row) return 0;
    // Join filters drop rows early with or without a first step.
    double rows = std::min(input.rows, estimate(top, context).rows);
    double cost_above = final_cost;
    for (const JoinPath::Step& step : path_.steps) {
      if (step.node.is(Join)) cost_above += join_cost_per_row * rows;
    }
    const double per_group = state_cost * static_cast<double>(calls + 1);
    return (1 - share) * cost_above -
           rows * (lookup_cost(to_exprs(keys_), input, rows * share) + share * per_group);
  }

  // Absent if a function does not split.
  Plan plan(const AggregateNode& aggregate, Context& context) const {
    NamedCalls below(context);
    bool splits = true;
    const Exprs above = with_calls_replaced(aggregate.aggregates, [&](const CallRef& call) -> Expr {
      if (division_of(call) == Division::above) return call;
      splits = splits && splits_in_steps(call, context);
      return splits ? divided(call, below, context) : Expr(call);
    });
    if (!splits) return {};
    const Plan first = Aggregate(to_exprs(keys_), below.aliases(), path_.target);
    return Aggregate(aggregate.keys, above, path_.with_target(first));
  }

 private:
  // It will see rows that the joins drop.
  bool is_below(const Expr& expr) const {
    return !can_fail(expr) && output_ids(path_.target).includes(references(expr));
  }

  Division division_of(const CallRef& call) const {
    const auto all_below = [&](const Expr& expr) { return is_below(expr); };
    const bool picks = call->function.name == "first" || call->function.name == "any_value";
    if (!picks && std::ranges::all_of(call->arguments, all_below)) return Division::below;
    if (ignores_repeats(call)) return Division::above;
    const auto* choice = call->arguments.size() == 1 ? call->arguments[0].as(CaseWhen) : nullptr;
    const auto result_is_below = [&](const Expr& when) { return is_below(when.as(When)->result); };
    const bool chooses = choice && is_below(choice->otherwise) &&
                         std::ranges::all_of(choice->branches, result_is_below);
    return chooses ? Division::by_choice : Division::none;
  }

  Expr divided(const CallRef& call, NamedCalls& below, Context& context) const {
    const bool filters_below = call->filter && is_below(call->filter);
    const auto states_of = [&](const Exprs& arguments) -> Expr {
      const CallRef whole(call.with(AggregateCall.arguments = arguments,
                                    AggregateCall.filter = filters_below ? call->filter : Expr()));
      const CallRef first(first_step(whole));
      Expr states = below.take(first);
      if (!path_.padded) return states;
      const Expr padded = as_nullable(AttributeRef(states));
      const Expr unmatched = state_of_null_row(first, context);
      return unmatched ? Coalesce(Exprs{padded, unmatched}) : padded;
    };
    const auto states_of_result = [&](const Expr& result) {
      const bool ignored = result.is(Literal) && result.as(Literal)->value.is_null();
      return ignored ? Literal(Value::null(TypeId::binary)) : states_of({result});
    };

    Expr states;
    if (division_of(call) == Division::below) {
      states = states_of(call->arguments);
    } else {
      const auto& [branches, otherwise] = *call->arguments[0].as(CaseWhen);
      Exprs choices;
      for (const Expr& branch : branches) {
        choices.push_back(
            When(branch.as(When)->condition, states_of_result(branch.as(When)->result)));
      }
      states = CaseWhen(choices, states_of_result(otherwise));
    }
    return CallRef(second_step(call, states))
        .with(AggregateCall.filter = filters_below ? Expr() : call->filter);
  }

  JoinPath path_;
  Attributes keys_;
  bool possible_ = true;
};

bool has_text_among(const ColumnSet& columns, const Plan& plan) {
  return std::ranges::any_of(output_of(plan), [&](const AttributeRef& column) {
    return column->type.storage() == Storage::string && columns.contains(column->id);
  });
}

// A second step is not split again, so that planning ends.
bool may_split(const Ref<AggregateKind>& aggregate, const std::vector<CallRef>& calls) {
  return deterministic(aggregate) && std::ranges::none_of(calls, [](const CallRef& call) {
           return call->distinct || merges_states(*call);
         });
}

Candidate below_joins(const Ref<AggregateKind>& original, Context& context) {
  const bool preferred = is_preferred("PushAggregatesBelowJoins", context);
  const Estimate& input = estimate(original->child, context);
  if (!preferred && input.rows < rows_worth_a_rewrite) return {};
  const Ref<AggregateKind> aggregate = without_projects(original);
  const std::vector<CallRef> calls = calls_in(aggregate->aggregates);
  if (!may_split(aggregate, calls)) return {};

  const double cost =
      input.rows * (lookup_cost(original->keys, input, estimate(original, context).rows) +
                    expression_cost(original->keys));
  std::optional<FirstStep> best;
  double best_saving = preferred ? preferred_cost : 0;
  const auto consider = [&](const JoinPath& path) {
    FirstStep step(*aggregate, calls, path);
    if (!step.is_possible()) return false;
    if (!step.has_usable_keys()) return true;
    const double saving = step.saving(original->child, cost, calls.size(), context);
    if (saving > best_saving) {
      best_saving = saving;
      best = std::move(step);
    }
    return true;
  };
  const ColumnSet keys = references(aggregate->keys);
  for_each_join_input(aggregate->child, [&](const JoinPath& path) {
    const double rows = estimate(path.target, context).rows;
    // The order of the joins took no account of what the aggregate pays for a small table's
    // strings.
    if (preferred
            ? !aggregate->child.may_contain(Aggregate)
            : (rows <= most_groups_per_row * input.rows && has_text_among(keys, path.target))) {
      if (const auto reordered = path.with_target_last()) consider(*reordered);
    }
    if (path.target.is(Aggregate)) return false;
    return (!preferred && rows < rows_worth_a_rewrite) || consider(path);
  });
  const Plan plan = best ? best->plan(*aggregate, context) : Plan();
  if (!plan) return {};
  return {PlanLater(plan), preferred ? preferred_cost : 0};
}

// Rows stream through a union for nothing, so this pays only where a first step can go on down.
bool may_pay(const Ref<AggregateKind>& aggregate, const UnionNode& all, Context& context) {
  const double rows = estimate(aggregate->child, context).rows;
  return estimate(aggregate, context).rows <= most_groups_per_row * rows &&
         std::ranges::any_of(all.inputs, [&](const Plan& input) {
           return input.may_contain(Join) && estimate(input, context).rows >= rows_worth_a_rewrite;
         });
}

Candidate below_union(const Ref<AggregateKind>& original, Context& context) {
  const Ref<AggregateKind> aggregate = without_projects(original);
  const auto* all = aggregate->child.as(Union);
  if (!all) return {};
  const bool preferred = is_preferred("PushAggregatesBelowUnions", context);
  if (!preferred && !may_pay(original, *all, context)) return {};
  const std::vector<CallRef> calls = calls_in(aggregate->aggregates);
  const auto splits = [&](const CallRef& call) { return splits_in_steps(call, context); };
  const auto is_aggregate = [](const Plan& input) { return input.is(Aggregate); };
  if (!may_split(aggregate, calls) || std::ranges::all_of(all->inputs, is_aggregate) ||
      !std::ranges::all_of(calls, splits)) {
    return {};
  }

  NamedCalls first(context);
  const Exprs second = with_calls_replaced(aggregate->aggregates, [&](const CallRef& call) {
    return second_step(call, first.take(first_step(call)));
  });
  Attributes output;
  Exprs keys;
  for (const AttributeRef& key : to_attributes(aggregate->keys)) {
    output.push_back(new_attribute({key->name, key->type, key->nullable}, context));
    keys.push_back(Alias(output.back(), key->name, key->id));
  }
  for (const Expr& states : first.aliases()) output.push_back(to_attribute(states));

  Plans inputs;
  for (const Plan& input : all->inputs) {
    Substitution columns;
    for (size_t i = 0; i < all->output.size(); ++i) {
      columns.emplace(all->output[i]->id, output_of(input)[i]);
    }
    const auto restated = [&](Exprs named) {
      for (Expr& one : named) {
        one = new_alias(substitute(without_alias(one), columns), to_attribute(one)->name, context);
      }
      return named;
    };
    inputs.push_back(Aggregate(restated(aggregate->keys), restated(first.aliases()), input));
  }
  return {PlanLater(Aggregate(keys, second, Union(output, inputs))),
          preferred ? preferred_cost : 0};
}

}  // namespace

// PushAggregatesBelowJoins: many rows with one join key are aggregated before they are joined.
//   SELECT d.name, avg(f.x) FROM f JOIN d USING (k) GROUP BY 1
//     =>   SELECT d.name, avg:final(s) FROM (SELECT k, avg:partial(x) s FROM f GROUP BY k) JOIN d
//     ...
// `avg(1 / f.x)` stays above the join, which may be what drops the zeros.
GRAFT_RULE_TO(PushAggregatesBelowJoins, Candidate) {
  GRAFT_CASE((aggregate),
             aggregate = Aggregate(_, _, Join.where() | Project.where() | Filter.where()),
             when(aggregate.may_contain(Join))) {
    return below_joins(aggregate, context);
  };
}

// PushAggregatesBelowUnions: each input of a UNION ALL is aggregated by itself first.
//   SELECT k, sum(x) FROM (FROM a UNION ALL FROM b) GROUP BY k
//     =>   SELECT k, sum:final(s) FROM (SELECT k, sum:partial(x) s FROM a GROUP BY k UNION ALL ...
// `collect_list(x)` stays whole, since it would come out in another order.
GRAFT_RULE_TO(PushAggregatesBelowUnions, Candidate) {
  GRAFT_CASE((aggregate), aggregate = Aggregate(_, _, Union.where() | Project(_, Union.where()))) {
    return below_union(aggregate, context);
  };
}

}  // namespace graft::planner
