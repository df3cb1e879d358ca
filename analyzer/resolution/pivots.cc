// PIVOT becomes aggregates with filters, and UNPIVOT an Expand.

#include "graft/algebra/data/coercion.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/plans/fragment.h"
#include "graft/algebra/plans/table_operators.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/coercion/types.h"
#include "graft/analyzer/resolution/aggregation.h"
#include "graft/analyzer/resolution/columns.h"
#include "graft/analyzer/resolution/resolver.h"
#include "graft/analyzer/resolution/windows.h"
#include "graft/analyzer/rules.h"

namespace graft::analyzer {
namespace {

using Columns = std::vector<NamedColumn>;

Expr without_name(const Expr& written) {
  const auto* alias = written.as(UnresolvedAlias);
  return alias ? alias->child : written;
}

Columns columns_but(const NamedPlan& input, const ColumnSet& used) {
  Columns rest = input->names->visible();
  std::erase_if(rest, [&](const NamedColumn& c) { return references(c.value).intersects(used); });
  return rest;
}

class Pivoting {
 public:
  Pivoting(const PivotNode& pivot, const NamedPlan& input, Context& context)
      : input_(input), context_(context) {
    key_ = resolve(pivot.key, scope_of(Clause::other, input), context);
    if (!type_of(key_).is_orderable()) {
      throw Error("INCOMPARABLE_PIVOT_COLUMN",
                  fmt::format("PIVOT cannot compare values of {}.", to_sql(type_of(key_))),
                  pivot.key.origin());
    }
    for (const Expr& value : pivot.values) values_.push_back(pivot_value(value));
    resolve_measures(pivot.aggregates);
  }

  Plan group_by_rest() { return build(columns_but(input_, references(key_) | references(calls_))); }

  Plan group_by(const Exprs& keys) {
    const NameScope scope = scope_of(Clause::group_by, input_);
    const EnterScope entered(scope, context_);
    Exprs columns = to_exprs(output_of(rows_));
    Columns results;
    for (const Expr& key : keys) {
      const std::string name = result_name(key);
      columns.push_back(new_alias(resolve(without_name(key), scope, context_), name, context_));
      results.push_back({name, to_attribute(columns.back())});
    }
    rows_ = Project(std::move(columns), rows_);
    return build(std::move(results));
  }

 private:
  Plan build(Columns results) {
    Exprs groups;
    for (const NamedColumn& column : results) groups.push_back(column.value);
    // As in Spark, this decides whether a cell with no rows is NULL, or what its aggregate gives.
    const bool are_numbers = std::ranges::all_of(measures_, [](const NamedColumn& measure) {
      return type_of(measure.value).is_numeric() || type_of(measure.value).is(TypeId::boolean);
    });
    if (are_numbers) aggregate_cells(groups);

    Exprs cells;
    for (const NamedColumn& value : values_) {
      Substitution in_cell;
      for (const Expr& alias : calls_) {
        cells.push_back(
            new_alias(limited_to(value.value, Ref<AggregateCallKind>(without_alias(alias))),
                      alias.as(Alias)->name, context_));
        in_cell[alias.as(Alias)->id] = to_attribute(cells.back());
      }
      for (const NamedColumn& measure : measures_) {
        results.push_back({measures_.size() == 1 ? value.name : value.name + "_" + measure.name,
                           substitute(measure.value, in_cell)});
      }
    }
    return project(std::move(results), Aggregate(groups, std::move(cells), rows_), context_);
  }

  NamedColumn pivot_value(const Expr& written) const {
    const Expr value = resolve(without_name(written), scope_of(Clause::other, input_), context_);
    if (!foldable(value)) {
      throw Error("NON_LITERAL_PIVOT_VALUES",
                  fmt::format("PIVOT takes constants, which {} is not.", quoted(value)),
                  written.origin());
    }
    if (!can_cast(type_of(value), type_of(key_))) {
      throw Error("PIVOT_VALUE_DATA_TYPE_MISMATCH",
                  fmt::format("{} is {}, and PIVOT compares it with {}.", quoted(value),
                              to_sql(type_of(value)), to_sql(type_of(key_))),
                  written.origin());
    }
    const auto& evaluator = context_.get<const Evaluator>();
    const Expr constant = Literal(evaluator.evaluate(cast_to(value, type_of(key_)), context_));
    if (const auto* alias = written.as(UnresolvedAlias)) return {alias->name, constant};
    const Value text = evaluator.evaluate(cast_to(value, TypeId::string), context_);
    return {text.is_null() ? "null" : text.bytes(), constant};
  }

  void resolve_measures(const Exprs& aggregates) {
    Aggregation aggregation;
    NameScope scope = scope_of(Clause::select, input_);
    scope.aggregation = &aggregation;
    for (const Expr& written : aggregates) {
      const Expr value = resolve(without_name(written), scope, context_);
      if (has_window(value)) throw unsupported("a window function in PIVOT", written.origin());
      if (references(value).intersects(scope.ids)) {
        throw Error("MISSING_AGGREGATION",
                    fmt::format("In PIVOT, {} can read columns only inside an aggregate function.",
                                quoted(value)),
                    written.origin());
      }
      const EnterScope entered(scope, context_);
      measures_.push_back({result_name(written), value});
    }
    aggregation.group_by({}, scope.ids, context_);
    const Ref<AggregateKind> total(aggregation.build(input_->plan, context_));
    calls_ = total->aggregates;
    rows_ = total->child;
  }

  // Computes the measures for each group and key first. Each row is then aggregated once, however
  // many values there are, and what is left is to pick each cell.
  void aggregate_cells(Exprs groups) {
    Exprs columns = groups;
    groups.push_back(new_alias(key_, "key", context_));
    key_ = to_attribute(groups.back());
    columns.push_back(key_);
    const Plan cells = Aggregate(std::move(groups), std::exchange(calls_, {}), rows_);
    for (NamedColumn& measure : measures_) {
      columns.push_back(new_alias(measure.value, measure.name, context_));
      const Expr pick = call("max", {to_attribute(columns.back())}, context_);
      calls_.push_back(new_alias(pick, measure.name, context_));
      measure.value = to_attribute(calls_.back());
    }
    rows_ = Project(std::move(columns), cells);
  }

  Expr limited_to(const Expr& value, const Ref<AggregateCallKind>& aggregate) const {
    Exprs conditions{EqualNullSafe(key_, value)};
    if (aggregate->filter) conditions.push_back(aggregate->filter);
    // In a pivot, Spark has these pass over NULLs.
    const std::string& name = aggregate->function.name;
    if (name == "first" || name == "last" || name == "first_value" || name == "last_value") {
      conditions.push_back(IsNotNull(aggregate->arguments[0]));
    }
    return aggregate.with(AggregateCall.filter = conjunction(conditions));
  }

  const NamedPlan& input_;
  Context& context_;
  Expr key_;
  Columns values_;    // Literals of the key's type
  Columns measures_;  // over the columns of `calls_`
  Exprs calls_;       // Aliases of AggregateCalls over `rows_`
  Plan rows_;
};

// The columns of each group of an UNPIVOT.
std::vector<Exprs> unpivoted_columns(const UnpivotNode& unpivot, const NamedPlan& input,
                                     Context& context) {
  std::vector<Exprs> groups;
  for (const Expr& group : unpivot.groups) {
    const Exprs written = without_name(group).children();
    if (written.size() != unpivot.value_names.size()) {
      throw Error("UNPIVOT_VALUE_SIZE_MISMATCH",
                  fmt::format("UNPIVOT names {} values, and this group has {} columns.",
                              unpivot.value_names.size(), written.size()),
                  group.origin());
    }
    Exprs& columns = groups.emplace_back();
    for (const Expr& name : written) {
      columns.push_back(resolve(name, scope_of(Clause::other, input), context));
      if (columns.back().is(Attribute)) continue;
      throw Error("UNPIVOT_REQUIRES_ATTRIBUTES",
                  fmt::format("UNPIVOT takes whole columns, which {} is not.", quoted(name)),
                  name.origin());
    }
  }
  return groups;
}

DataType unpivoted_type(const std::vector<Exprs>& groups, size_t position) {
  DataType so_far = TypeId::null;
  for (const Exprs& group : groups) {
    const DataType type = type_of(group[position]);
    const DataType common = strict_common_type(so_far, type);
    if (!common) {
      throw Error("UNPIVOT_VALUE_DATA_TYPE_MISMATCH",
                  fmt::format("UNPIVOT cannot put {}, which is {}, in one column with {}.",
                              quoted(group[position]), to_sql(type), to_sql(so_far)),
                  group[position].origin());
    }
    so_far = common;
  }
  return so_far;
}

Plan resolve_unpivot(const UnpivotNode& unpivot, const NamedPlan& input, Context& context) {
  const std::vector<Exprs> groups = unpivoted_columns(unpivot, input, context);
  ColumnSet used;
  for (const Exprs& group : groups) used |= references(group);

  Names names;
  Attributes output;
  const auto add = [&](const Field& field, std::shared_ptr<const TableName> table) {
    output.push_back(new_attribute(field, context));
    names.add({field.name, output.back(), std::move(table)});
    return output.back();
  };
  Exprs kept;
  for (const NamedColumn& column : columns_but(input, used)) {
    kept.push_back(column.value);
    add({column.name, type_of(column.value), nullable(column.value)}, column.table);
  }
  add({unpivot.label_name, TypeId::string, false}, nullptr);
  Exprs present;
  for (const std::string& name : unpivot.value_names) {
    present.push_back(IsNotNull(add({name, unpivoted_type(groups, present.size())}, nullptr)));
  }

  Exprs rows;
  for (const Exprs& group : groups) {
    Exprs row = kept;
    row.push_back(Literal(unpivot.groups[rows.size()].as(UnresolvedAlias)->name));
    for (const Expr& column : group) row.push_back(cast_to(column, output[row.size()]->type));
    rows.push_back(Tuple(std::move(row)));
  }
  const Plan all = Expand(std::move(output), std::move(rows), input->plan);
  return named(std::move(names), unpivot.keeps_nulls ? all : Filter(disjunction(present), all));
}

}  // namespace

// ResolvePivots: the columns that neither clause mentions stay, and PIVOT groups by them.
//   t PIVOT (max(v) FOR k IN (1, 2))   =>   max(v) FILTER (WHERE k <=> 1) AS `1`, ... GROUP BY rest
//   t UNPIVOT (v FOR k IN (a, b))      =>   (rest, 'a', a) and (rest, 'b', b) for each row
GRAFT_RULE_TO(ResolvePivots, Plan, .mandatory = true) {
  GRAFT_CASE((pivot, input), pivot = Pivot.where(Pivot.child = (input = Named.where()))) {
    return Pivoting(*pivot, without_hidden(input, context), context).group_by_rest();
  };
  GRAFT_CASE((keys, aggregates, key, values, input),
             GroupedPivot(keys, aggregates, key, values, input = Named.where())) {
    const Ref<PivotKind> pivot(Pivot(aggregates, key, values, input));
    return Pivoting(*pivot, input, context).group_by(keys);
  };
  GRAFT_CASE((unpivot, input), unpivot = Unpivot.where(Unpivot.child = (input = Named.where()))) {
    return resolve_unpivot(*unpivot, input, context);
  };
}

}  // namespace graft::analyzer
