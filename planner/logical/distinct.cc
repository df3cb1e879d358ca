// DISTINCT aggregates as two levels of plain ones. The lower level groups by the keys and by the
// DISTINCT arguments, which leaves each combination once for the upper level to aggregate.

#include "graft/planner/logical/building.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {
namespace {

using CallRef = Ref<AggregateCallKind>;

std::vector<CallRef> calls_in(const Exprs& aggregates) {
  return collect(Tuple(aggregates), AggregateCall);
}

bool is_distinct(const CallRef& call) { return call->distinct; }

Exprs with_calls_replaced(const Exprs& aggregates,
                          absl::FunctionRef<Expr(const CallRef&)> replace) {
  const Expr replaced = Tuple(aggregates).transform(GRAFT_CASES {
    GRAFT_CASE((call), call = AggregateCall.where()) { return replace(call); };
  });
  return replaced.as(Tuple)->values;
}

// What a call takes from each row: its filter, if it has one, and then its arguments. Literals stay
// in the call, where the function may insist on them.
Exprs inputs_of(const CallRef& call) {
  Exprs inputs;
  if (call->filter) inputs.push_back(call->filter);
  for (const Expr& argument : call->arguments) {
    if (argument.is(Literal)) continue;
    const bool guarded = call->filter && can_fail(argument);
    inputs.push_back(guarded
                         ? CaseWhen(Exprs{When(call->filter, argument)}, null_of(type_of(argument)))
                         : argument);
  }
  return inputs;
}

// The call without DISTINCT, over columns that hold inputs_of(call). Where it has no filter of its
// own, it gets `filter`.
Expr reading(const CallRef& call, const Attributes& columns, Expr filter) {
  auto next = columns.begin();
  if (call->filter) filter = *next++;
  Exprs arguments = call->arguments;
  for (Expr& argument : arguments) {
    if (!argument.is(Literal)) argument = *next++;
  }
  return call.with(AggregateCall.arguments = arguments, AggregateCall.distinct = false,
                   AggregateCall.filter = filter);
}

// When every call is DISTINCT over the same inputs.
Plan in_two_levels(const AggregateNode& node, const Exprs& inputs, Context& context) {
  Exprs named;
  for (const Expr& input : inputs) {
    named.push_back(input.is(Attribute) ? input : new_alias(input, "distinct", context));
  }
  Exprs keys = without_repeats(concatenated(node.keys, named));
  // With no keys at all, the lower level would make a row out of none.
  if (keys.empty()) keys.push_back(new_alias(Literal(true), "any", context));
  const Exprs aggregates = with_calls_replaced(node.aggregates, [&](const CallRef& call) {
    return reading(call, to_attributes(named), Expr());
  });
  return Aggregate(to_exprs(to_attributes(node.keys)), aggregates,
                   Aggregate(keys, Exprs(), node.child));
}

// In general, an Expand gives each row once for each list of DISTINCT inputs, and once more for all
// the plain calls. Each copy has its number in `part`, and NULL for the inputs of the others.
class Expansion {
 public:
  Expansion(const AggregateNode& node, Context& context)
      : context_(context), part_(new_attribute({"part", TypeId::integer, false}, context)) {
    // The original key ids are defined again at the top, so the input must give them up.
    const Copy copy = fresh_copy(node.child, context);
    Exprs computed;
    for (const Expr& key : node.keys) {
      const AttributeRef column = to_attribute(key);
      computed.push_back(
          new_alias(substitute(without_alias(key), copy.columns), column->name, context));
      shared_.push_back(new_attribute({column->name, column->type, column->nullable}, context));
      upper_keys_.push_back(redefined(column, shared_.back()));
    }
    key_values_ = to_exprs(to_attributes(computed));
    lower_keys_ = concatenated(to_exprs(shared_), {part_});

    // A filter is read twice where it guards an argument, and so is computed first.
    const Exprs aggregates = with_calls_replaced(
        substituted(node.aggregates, copy.columns), [&](const CallRef& call) -> Expr {
          if (!call->filter || deterministic(call->filter)) return call;
          computed.push_back(new_alias(call->filter, "filter", context));
          return call.with(AggregateCall.filter = Expr(to_attribute(computed.back())));
        });
    input_ = extended(copy.plan, computed);
    upper_aggregates_ = with_calls_replaced(aggregates, [&](const CallRef& call) {
      return call->distinct ? add_distinct(call) : add_plain(call);
    });
  }

  Plan plan() const {
    Attributes output = concatenated(shared_, {part_});
    for (const Slot& slot : slots_) output.push_back(slot.column);
    Exprs copies;
    for (int part = lower_aggregates_.empty() ? 1 : 0; part <= last_part_; ++part) {
      Exprs values = concatenated(key_values_, {Literal(part)});
      for (const Slot& slot : slots_) {
        values.push_back(slot.part == part ? slot.value : null_of(slot.column->type));
      }
      copies.push_back(Tuple(values));
    }
    const Plan lower = Aggregate(lower_keys_, lower_aggregates_, Expand(output, copies, input_));
    return Aggregate(upper_keys_, upper_aggregates_, lower);
  }

 private:
  static constexpr int plain_part = 0;

  struct Slot {
    AttributeRef column;
    Expr value;
    int part;
  };
  struct DistinctPart {
    int number = 0;
    Attributes columns;
  };

  Expr in_part(int part) const { return EqualTo(part_, Literal(part)); }

  Attributes add_slots(const Exprs& values, int part) {
    Attributes columns;
    for (const Expr& value : values) {
      columns.push_back(new_attribute({"input", type_of(value)}, context_));
      slots_.push_back({columns.back(), value, part});
    }
    return columns;
  }

  Expr add_distinct(const CallRef& call) {
    const Exprs inputs = inputs_of(call);
    DistinctPart& part = distinct_parts_[inputs];
    if (part.number == 0) {
      part.number = ++last_part_;
      part.columns = add_slots(inputs, part.number);
      lower_keys_ = concatenated(std::move(lower_keys_), to_exprs(part.columns));
    }
    return reading(call, part.columns, in_part(part.number));
  }

  // The lower level computes it, in the one row that each group has for the plain part.
  Expr add_plain(const CallRef& plain) {
    const Expr lower = reading(plain, add_slots(inputs_of(plain), plain_part), in_part(plain_part));
    lower_aggregates_.push_back(new_alias(lower, plain->function.name, context_));
    // Of one row, either gives its value. `max` is the one that compiles.
    const DataType type = type_of(plain);
    const char* pick = type.is_nested() || !type.user_name().empty() ? "first" : "max";
    const CallRef only(call(pick, {to_attribute(lower_aggregates_.back())}, context_));
    return or_empty_result(only.with(AggregateCall.filter = in_part(plain_part)), plain, context_);
  }

  Context& context_;
  AttributeRef part_;
  Plan input_;
  Exprs key_values_;
  Attributes shared_;  // the keys, which every copy of a row has
  std::vector<Slot> slots_;
  absl::flat_hash_map<Exprs, DistinctPart> distinct_parts_;
  int last_part_ = plain_part;
  Exprs lower_keys_;
  Exprs lower_aggregates_;
  Exprs upper_keys_;
  Exprs upper_aggregates_;
};

bool has_distinct_call(const Exprs& aggregates) {
  return std::ranges::any_of(calls_in(aggregates), is_distinct);
}

}  // namespace

// EliminateDistinctCalls: the operators know no DISTINCT aggregates.
//   SELECT k, count(DISTINCT a) FROM t GROUP BY k
//     =>   SELECT k, count(a) FROM (SELECT DISTINCT k, a FROM t) GROUP BY k
// A `count(*)` beside it needs every row, and a `count(DISTINCT b)` other rows: those take an
// Expand.
GRAFT_RULE(EliminateDistinctCalls, .mandatory = true) {
  GRAFT_CASE((call), call = AggregateCall("min", _, true, _) | AggregateCall("max", _, true, _)) {
    return call.with(AggregateCall.distinct = false);
  };
  GRAFT_CASE((node), node = Aggregate(_, that(has_distinct_call), _)) {
    const std::vector<CallRef> calls = calls_in(node->aggregates);
    const Exprs inputs = inputs_of(calls.front());
    const bool alike = std::ranges::all_of(calls, [&](const CallRef& call) {
      return call->distinct && deterministic(call) && inputs_of(call) == inputs;
    });
    return alike ? in_two_levels(*node, inputs, context) : Expansion(*node, context).plan();
  };
}

}  // namespace graft::optimizer
