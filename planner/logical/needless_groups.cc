// Grouping that keys make needless, in whole or in part.

#include "graft/algebra/data/coercion.h"
#include "graft/algebra/plans/dependencies.h"
#include "graft/planner/logical/building.h"
#include "graft/planner/logical/column_path.h"
#include "graft/planner/logical/key_rules.h"
#include "graft/planner/logical/properties.h"

namespace graft::optimizer {
namespace {

using CallRef = Ref<AggregateCallKind>;

// Whether no two rows of `child` agree on all of `values`.
bool tell_rows_apart(const Exprs& values, const Plan& child) {
  if (!dependencies(child).some_key()) return false;
  const Exprs named = only(values, [](const Expr& e) { return e.is(Attribute) || e.is(Alias); });
  Dependencies known = dependencies(child);
  known.add_definitions(named, output_ids(child));
  return known.is_key(ColumnSet(to_attributes(named)));
}

// Grouping also turns -0.0 into 0.0, so it is not needless even for one row.
bool stay_as_they_are(const Exprs& values) {
  return std::ranges::all_of(values, agreeing_means_identical, type_of);
}

// What a call gives for a group of one row that passes its filter, if that is simple to say.
Expr of_one_row(const CallRef& call) {
  const std::string& name = call->function.name;
  const DataType type = type_of(call);
  if (name == "count") {
    Exprs present;
    for (const Expr& argument : call->arguments) {
      if (nullable(argument)) present.push_back(IsNotNull(argument));
    }
    return present.empty() ? Expr(Literal(int64_t{1})) : Cast(conjunction(present), type);
  }
  if (call->arguments.size() != 1) return {};
  const Expr& value = call->arguments[0];
  for (const char* pick : {"min", "max", "first", "last", "any_value", "bool_and", "bool_or"}) {
    if (name == pick) return type_of(value) == type ? value : Expr();
  }
  if ((name != "sum" && name != "avg") || !type.is_numeric()) return {};
  if (!type_of(value).user_name().empty() || cast_can_fail(type_of(value), type)) return {};
  // A total starts at 0.0, which makes -0.0 positive.
  return type_of(value).is_floating() ? Add(cast_to(value, type), Literal(0.0))
                                      : cast_to(value, type);
}

Plan as_projection(const AggregateNode& groups) {
  bool is_possible = true;
  const Expr values = Tuple(groups.aggregates).transform(GRAFT_CASES {
    GRAFT_CASE((call), call = AggregateCall.where()) {
      Expr value = of_one_row(call);
      is_possible &= static_cast<bool>(value);
      if (!value || !call->filter) return value;
      const Expr otherwise = nullable(call) ? null_of(type_of(call)) : Literal(int64_t{0});
      return CaseWhen(Exprs{When(call->filter, value)}, otherwise);
    };
  });
  if (!is_possible) return {};
  return Project(concatenated(groups.keys, values.as(Tuple)->values), groups.child);
}

// The literal that a filter below has made a column equal.
Expr fixed_value(const Plan& plan, ColumnId column) {
  for (const auto& [node, id] : column_path(plan, column)) {
    const auto* filter = node.as(Filter);
    for (const Expr& part : filter ? conjuncts(filter->condition) : Exprs()) {
      const auto* equal = part.as(EqualTo);
      if (equal && equal->right.is(Literal) && equal->left.is(Attribute) &&
          id_of(equal->left) == id) {
        return equal->right;
      }
    }
  }
  return {};
}

// Takes the keys of an Aggregate from the last to the first, and drops those that the rest decide
// and that need not be carried through it.
class KeyPruner {
 public:
  KeyPruner(const AggregateNode& groups, const ColumnSet& needed)
      : child_(groups.child), known_(dependencies(child_)), kept_(groups.keys) {
    for (size_t i = std::min(kept_.size(), most_keys); i-- > 0 && kept_.size() > 1;) {
      const Expr key = kept_[i];
      if (!deterministic(key)) continue;
      const ColumnSet others = plain_keys_but(i);
      if (others.contains(id_of(key)) || !is_decided(without_alias(key), others)) continue;
      if (needed.contains(id_of(key)) || restoring_.contains(id_of(key))) {
        const Expr value = restoring_.contains(id_of(key)) ? Expr() : restored(key, others);
        if (!value) continue;
        restoring_ |= references(value);
        values_[id_of(key)] = value;
      }
      kept_.erase(kept_.begin() + static_cast<ptrdiff_t>(i));
    }
  }

  const Exprs& kept() const { return kept_; }
  // For the dropped keys that are needed, in terms of those that are kept.
  const Substitution& values() const { return values_; }

 private:
  static constexpr size_t most_keys = 64;

  ColumnSet plain_keys_but(size_t position) const {
    ColumnSet columns;
    for (size_t i = 0; i < kept_.size(); ++i) {
      if (i != position && kept_[i].is(Attribute)) columns.insert(id_of(kept_[i]));
    }
    return columns;
  }

  bool is_decided(const Expr& value, const ColumnSet& others) const {
    const auto is_exact = [](const AttributeRef& read) {
      return agreeing_means_identical(read->type);
    };
    return known_.closure(others).includes(references(value)) &&
           (value.is(Attribute) || std::ranges::all_of(collect(value, Attribute), is_exact));
  }

  Expr restored(const Expr& key, const ColumnSet& others) const {
    Expr value = without_alias(key);
    if (!stay_as_they_are({value})) return {};
    if (reads_only(value, others)) return value;
    if (!value.is(Attribute)) return {};
    const ColumnSet equal = known_.equal_columns(id_of(value)) & others;
    for (const Expr& other : kept_) {
      if (equal.contains(id_of(other))) return other;
    }
    return fixed_value(child_, id_of(value));
  }

  Plan child_;
  const Dependencies& known_;
  Exprs kept_;
  Substitution values_;
  ColumnSet restoring_;
};

Plan with_fewer_keys(const Ref<AggregateKind>& groups, const ColumnSet& needed, Context& context) {
  const KeyPruner pruner(*groups, needed);
  if (pruner.kept().size() == groups->keys.size()) return {};
  Plan fewer = groups.with(Aggregate.keys = pruner.kept());
  // A key that is restored takes its id with it, which the child must then give up.
  absl::flat_hash_map<ColumnId, ColumnId> ids;
  Exprs columns;
  for (const AttributeRef& column : output_of(groups)) {
    const auto value = pruner.values().find(column->id);
    if (value == pruner.values().end()) {
      if (output_ids(fewer).contains(column->id)) columns.push_back(column);
      continue;
    }
    columns.push_back(redefined(column, value->second));
    if (output_ids(groups->child).contains(column->id)) ids[column->id] = context.fresh_id();
  }
  if (ids.empty()) return Project(columns, fewer);
  fewer = fewer.transform(GRAFT_CASES {
    GRAFT_CASE((a), a = Attribute.where(), when(ids.contains(a->id))) {
      return a.with(Attribute.id = ids.at(a->id));
    };
    GRAFT_CASE((a), a = Alias.where(), when(ids.contains(a->id))) {
      return a.with(Alias.id = ids.at(a->id));
    };
  });
  return Project(columns, fewer);
}

}  // namespace

// EliminateAggregates: grouping by a key of the input makes groups of one row, so it is not done.
//   SELECT id, sum(a), count(*) FROM t GROUP BY id   =>   SELECT id, CAST(a AS BIGINT), 1 FROM t
// Without GROUP BY there is a row even for no input, so that aggregate stays.
GRAFT_RULE(EliminateAggregates) {
  GRAFT_CASE((groups, keys, child), groups = Aggregate(keys = has(_), _, child),
             when(tell_rows_apart(keys, child) && stay_as_they_are(keys))) {
    return as_projection(*groups);
  };
}

// SimplifyDistinctCalls: an aggregate need not look for repeats among values that have none.
//   SELECT k, count(DISTINCT id) FROM t GROUP BY k   =>   SELECT k, count(id) FROM t GROUP BY k
// Above a join that repeats the rows of `t`, `id` is no key any more.
GRAFT_RULE(SimplifyDistinctCalls) {
  GRAFT_CASE((groups, keys, aggregates, child), groups = Aggregate(keys, aggregates, child)) {
    return groups.map_children<Expr>([&](const Expr& named) {
      return named.transform(GRAFT_CASES {
        GRAFT_CASE((call, arguments), call = AggregateCall(_, arguments, true, _),
                   when(tell_rows_apart(concatenated(keys, arguments), child) &&
                        (call->function.name == "count" || stay_as_they_are(arguments)))) {
          return call.with(AggregateCall.distinct = false);
        };
      });
    });
  };
}

// PruneGroupingKeys: a key that the others decide goes, if nobody reads it or it can be computed
// afterwards.
//   SELECT a, a + 1, b, count(*) FROM t WHERE b = 5 GROUP BY a, a + 1, b
//     =>   SELECT a, a + 1, 5, n FROM (SELECT a, count(*) n FROM t WHERE b = 5 GROUP BY a)
// One key always stays: without any, no input would give a row.
GRAFT_RULE(PruneGroupingKeys, .order = Order::root_only) {
  GRAFT_CASE((plan), plan = any<Plan>(), when(plan.may_contain(Aggregate))) {
    ColumnSet needed = output_ids(plan);
    return plan.transform_down(GRAFT_CASES {
      GRAFT_CASE((node), node = any<Plan>()) {
        const auto* groups = node.as(Aggregate);
        const bool has_keys = groups && groups->keys.size() > 1;
        Plan result =
            has_keys ? with_fewer_keys(Ref<AggregateKind>(node), needed, context) : Plan();
        needed |= (result ? result : node).facts().needs;
        return result;
      };
    });
  };
}

}  // namespace graft::optimizer
