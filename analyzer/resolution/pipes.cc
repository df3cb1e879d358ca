// Each pipe operator is a Select over its resolved input.

#include "graft/algebra/plans/pipes.h"

#include "graft/algebra/plans/fragment.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/resolution/aggregation.h"
#include "graft/analyzer/resolution/columns.h"
#include "graft/analyzer/resolution/resolver.h"
#include "graft/analyzer/rules.h"

namespace graft::analyzer {
namespace {

using Columns = std::vector<NamedColumn>;

// Absent if there is none outside of subqueries.
Expr first_aggregate(const Expr& expr, Context& context) {
  Expr found;
  walk(expr, [&](const Tree& node) {
    if (!found && Expr::holds(node) && is_aggregate_function(Expr(node), context)) {
      found = Expr(node);
    }
    return found ? Next::skip_children : Next::descend;
  });
  return found;
}

void refuse_aggregates(const Exprs& values, Context& context) {
  for (const Expr& value : values) {
    if (const Expr found = first_aggregate(value, context)) {
      throw Error("PIPE_OPERATOR_CONTAINS_AGGREGATE_FUNCTION",
                  fmt::format("The aggregate {} needs `|> AGGREGATE`.", quoted(found)),
                  found.origin());
    }
  }
}

void refuse_stars(const Exprs& values) {
  for (const Expr& value : values) {
    if (!value.is(Star)) continue;
    throw Error("INVALID_USAGE_OF_STAR_OR_REGEX", "After `|>`, only SELECT takes `*`.",
                value.origin());
  }
}

// The columns that `*` gives come first, so that positions mean what they would there.
Columns visible_first(const Names& names) {
  Columns columns = names.columns();
  std::ranges::stable_partition(columns, std::logical_not(), &NamedColumn::hidden);
  return columns;
}

// Gives `kept` under their names and tables, and then `added`.
Plan pass_on(const Columns& kept, const Exprs& added, const Exprs& order, const NamedPlan& input,
             Context& context) {
  Exprs values;
  for (const NamedColumn& column : kept) {
    // Without a name, a hidden column stays out of the way of the sort keys.
    values.push_back(column.hidden ? UnresolvedAlias(column.value, "") : column.value);
  }
  values.insert(values.end(), added.begin(), added.end());
  const NamedPlan result = resolve(Select(false, values, {}, Expr(), order, input), context);
  Names names;
  for (NamedColumn column : result->names->columns()) {
    if (const size_t i = names.columns().size(); i < kept.size()) {
      column = {kept[i].name, column.value, kept[i].table, kept[i].hidden};
    }
    names.add(std::move(column));
  }
  return named(std::move(names), result->plan);
}

Columns all_but(const Exprs& dropped, const NamedPlan& input, Context& context) {
  const NameScope scope = scope_of(Clause::select, input);
  const EnterScope entered(scope, context);
  Columns kept = expand_star(Ref<StarKind>(Star(NameParts(), dropped)), context);
  std::ranges::copy_if(input->names->columns(), std::back_inserter(kept), &NamedColumn::hidden);
  return kept;
}

Plan with_tables_of(const Names& input, const NamedPlan& result) {
  absl::flat_hash_map<Expr, std::shared_ptr<const TableName>> tables;
  for (const NamedColumn& column : input.columns()) tables[column.value] = column.table;
  Names names;
  for (const NamedColumn& column : result->names->columns()) {
    names.add({column.name, column.value, tables[column.value]});
  }
  return named(std::move(names), result->plan);
}

Expr pipe_key(const Expr& key, const Columns& input, Context& context) {
  if (const Expr found = first_aggregate(key, context)) {
    throw Error("GROUP_BY_AGGREGATE",
                fmt::format("GROUP BY cannot use the aggregate {}.", quoted(found)), key.origin());
  }
  const auto* ordinal = key.as(Ordinal);
  if (!ordinal) return key;
  if (ordinal->position >= 1 && std::cmp_less_equal(ordinal->position, input.size())) {
    return input[ordinal->position - 1].value;
  }
  throw Error("GROUP_BY_POS_OUT_OF_RANGE",
              fmt::format("There is no input column {}: they go from 1 to {}.", ordinal->position,
                          input.size()),
              key.origin());
}

Plan aggregated(const Exprs& keys, const Exprs& aggregates, const NamedPlan& input,
                Context& context) {
  refuse_stars(keys);
  refuse_stars(aggregates);
  const Columns visible = input->names->visible();
  Exprs columns;
  Exprs positions;
  for (const Expr& key : keys) {
    columns.push_back(pipe_key(key, visible, context));
    positions.push_back(Ordinal(static_cast<int64_t>(columns.size())));
  }
  for (const Expr& value : aggregates) {
    if (!first_aggregate(value, context)) {
      throw Error("PIPE_OPERATOR_AGGREGATE_EXPRESSION_CONTAINS_NO_AGGREGATE_FUNCTION",
                  fmt::format("{} aggregates nothing; a key goes after GROUP BY.", quoted(value)),
                  value.origin());
    }
    columns.push_back(value);
  }
  return with_tables_of(*input->names,
                        resolve(Select(false, columns, positions, Expr(), {}, input), context));
}

}  // namespace

// ResolvePipes: resolves the operators of the pipe syntax, and those of DataFrames that are like
// them.
GRAFT_RULE_TO(ResolvePipes, Plan, .mandatory = true) {
  GRAFT_CASE((distinct, columns, input), PipeSelect(distinct, columns, input = Named.where())) {
    refuse_aggregates(columns, context);
    return with_tables_of(*input->names,
                          resolve(Select(distinct, columns, {}, Expr(), {}, input), context));
  };
  GRAFT_CASE((columns, input), FrameSelect(columns, input = Named.where())) {
    return with_tables_of(*input->names,
                          resolve(Select(false, columns, {}, Expr(), {}, input), context));
  };
  GRAFT_CASE((columns, input), PipeExtend(columns, input = Named.where())) {
    refuse_stars(columns);
    refuse_aggregates(columns, context);
    return pass_on(visible_first(*input->names), columns, {}, input, context);
  };
  GRAFT_CASE((name, value, input), PipeSet(name, value, input = Named.where())) {
    refuse_aggregates({value}, context);
    const auto target = input->names->find({&name, 1});
    if (!target) {
      throw Error("UNRESOLVED_COLUMN.WITH_SUGGESTION",
                  fmt::format("There is no column named `{}` to SET. The columns are: {}", name,
                              shortened(to_string(*input->names))));
    }
    Columns columns = input->names->columns();
    columns[target->column - input->names->columns().data()] = {name, UnresolvedAlias(value, name)};
    return pass_on(columns, {}, {}, input, context);
  };
  GRAFT_CASE((columns, input), PipeDrop(columns, input = Named.where())) {
    return pass_on(all_but(columns, input, context), {}, {}, input, context);
  };
  GRAFT_CASE((order, input), PipeOrder(order, input = Named.where())) {
    return pass_on(visible_first(*input->names), {}, order, input, context);
  };
  GRAFT_CASE((keys, aggregates, input), PipeAggregate(keys, aggregates, input = Named.where())) {
    return aggregated(keys, aggregates, input, context);
  };
}

// ResolveDistribution: rows are not kept apart by key, so there is nothing to do.
GRAFT_RULE_TO(ResolveDistribution, Expr, .mandatory = true) {
  GRAFT_CASE((), DistributionKey.where()) { return Literal(0); };
}

}  // namespace graft::analyzer
