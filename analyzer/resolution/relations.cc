// What FROM can name.

#include "graft/analyzer/resolution/relations.h"

#include "graft/algebra/interfaces/function.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/interfaces/table_transform.h"
#include "graft/algebra/plans/hints.h"
#include "graft/algebra/plans/sample.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/coercion/types.h"
#include "graft/analyzer/resolution/generators.h"
#include "graft/analyzer/resolution/hints.h"
#include "graft/analyzer/resolution/join_chains.h"
#include "graft/analyzer/resolution/named_arguments.h"
#include "graft/analyzer/resolution/resolver.h"
#include "graft/analyzer/resolution/reuse.h"
#include "graft/analyzer/rules.h"
#include "graft/rules/registry.h"

namespace graft::analyzer {
namespace {

NamedPlan with_table(const TableName& name, std::vector<NamedColumn> columns, Plan plan) {
  const auto table = std::make_shared<const TableName>(name);
  for (NamedColumn& column : columns) {
    column.table = table;
    column.hidden = false;
  }
  return named(Names(std::move(columns)), std::move(plan));
}

// A view sees nothing of the query that reads it.
Plan resolve_view(const TableName& name, const Plan& view, Context& context) {
  if (resolved(view)) return with_fresh_shared_ids(copy_of(view, context), context);
  auto& resolver = context.get<Resolver>();
  const auto [seen, is_first_use] = resolver.views.try_emplace(view, false);
  if (seen->second) {
    throw Error("RECURSIVE_VIEW", fmt::format("The view {} reads itself.", quoted(name)));
  }
  if (!is_first_use) count_copy(view, context);
  const Override inside(seen->second, true);
  const Override no_scopes(resolver.scopes, {});
  const Override no_common_tables(resolver.common_tables, {});
  return resolve_query(view, context);
}

Error unknown_table(const TableName& name, Context& context) {
  std::vector<std::string> known = context.get<const Catalog>().names();
  for (const CommonTable& table : context.get<Resolver>().common_tables)
    known.push_back(table.name);
  return {"TABLE_OR_VIEW_NOT_FOUND", fmt::format("There is no table or view named {}.{}",
                                                 quoted(name), did_you_mean(name.back(), known))};
}

// parquet.`path`
std::shared_ptr<const DataSource> source_in(const TableName& name, Context& context) {
  return name.size() == 2 ? context.get<const Registry>().find<DataSource>(name[0]) : nullptr;
}

// The type of one column of VALUES.
DataType column_type(DataType so_far, const Expr& value, size_t column) {
  const DataType type = type_of(value);
  if (const DataType common = strict_common_type(so_far, type)) return common;
  throw Error("INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE",
              fmt::format("Column {} of VALUES has both {} and {}.", column + 1, to_sql(so_far),
                          to_sql(type)),
              value.origin());
}

Expr inline_value(const Expr& written, Context& context) {
  const auto* alias = written.as(UnresolvedAlias);
  const Expr& bare = alias ? alias->child : written;
  if (bare.is(Literal)) return bare;
  if (has_subquery(bare)) {
    throw Error("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.SCALAR_SUBQUERY_IN_VALUES",
                "VALUES cannot hold a subquery.", written.origin());
  }
  const auto needs_rows = [&](const Ref<UnresolvedFunctionKind>& use) {
    const auto function = context.get<const Registry>().find<Function>(use->name);
    return dynamic_cast<const AggregateFunction*>(function.get()) ||
           is_generator(use->name, context);
  };
  if (std::ranges::none_of(collect(bare, UnresolvedFunction), needs_rows)) {
    Expr value = resolve_alone(bare, context);
    if (references(value).empty() && deterministic(value)) return value;
  }
  throw Error("INVALID_INLINE_TABLE.CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE",
              fmt::format("VALUES takes constants, which {} is not.", quoted(bare)),
              written.origin());
}

Plan resolve_values(const Exprs& written, Context& context) {
  Schema schema;
  for (const Expr& value : written.at(0).as(Tuple)->values) {
    const auto* alias = value.as(UnresolvedAlias);
    schema.push_back(
        {alias ? alias->name : fmt::format("col{}", schema.size() + 1), TypeId::null, false});
  }
  std::vector<Exprs> table;
  for (const Expr& row : written) {
    const Exprs& values = row.as(Tuple)->values;
    if (values.size() != schema.size()) {
      throw Error("INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH",
                  fmt::format("Row {} of VALUES has {} columns, and the first has {}.",
                              table.size() + 1, values.size(), schema.size()),
                  row.origin());
    }
    Exprs& resolved_row = table.emplace_back();
    for (size_t i = 0; i < values.size(); ++i) {
      resolved_row.push_back(inline_value(values[i], context));
      schema[i].type = column_type(schema[i].type, resolved_row[i], i);
    }
  }
  Exprs rows;
  for (Exprs& row : table) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = cast_to(std::move(row[i]), schema[i].type);
      schema[i].nullable |= nullable(row[i]);
    }
    rows.push_back(Tuple(std::move(row)));
  }
  Attributes output;
  for (const Field& field : schema) output.push_back(new_attribute(field, context));
  return named(Values(std::move(output), std::move(rows)));
}

Value constant_argument(const Expr& written, Context& context) {
  const Expr argument = resolve_alone(written, context);
  if (foldable(argument)) return context.get<const Evaluator>().evaluate(argument, context);
  throw Error("NON_FOLDABLE_ARGUMENT",
              fmt::format("A table function takes constants, which {} is not.", quoted(argument)),
              written.origin());
}

Plan transformed(const TableTransform& transform, std::span<const Expr> arguments,
                 Context& context) {
  const auto* table = arguments.empty() ? nullptr : arguments[0].as(TableArgument);
  std::vector<Value> values;
  for (const Expr& argument : arguments.subspan(table ? 1 : 0)) {
    values.push_back(constant_argument(argument, context));
  }
  if (!table) return transform.apply(Plan(), {}, values, context);
  const Plan input = resolve_query(table->plan, context);
  return transform.apply(named(input), output_of(input), values, context);
}

Plan scan_at(RelationAddress address, std::string name, std::shared_ptr<const Relation> relation,
             Context& context) {
  return scan_of(
      {std::move(name), std::move(relation), std::make_shared<RelationAddress>(std::move(address))},
      context);
}

Plan renamed(const SubqueryAliasNode& alias, const NamedPlan& input, const char* error_class,
             Context& context) {
  std::vector<NamedColumn> columns = input->names->visible();
  if (columns.size() != alias.columns.size()) {
    throw Error(error_class, fmt::format("{} lists {} names for {} columns.", quoted(alias.name),
                                         alias.columns.size(), columns.size()));
  }
  for (size_t i = 0; i < columns.size(); ++i) columns[i].name = alias.columns[i];
  return qualified(alias.name, project(std::move(columns), input->plan, context)->plan);
}

}  // namespace

NamedPlan qualified(const TableName& name, const Plan& plan) {
  std::vector<NamedColumn> columns;
  columns.reserve(output_of(plan).size());
  for (const AttributeRef& column : output_of(plan)) columns.push_back({column->name, column});
  return with_table(name, std::move(columns), plan);
}

bool scopes_own_children(const Plan& plan) {
  const auto* alias = plan.as(SubqueryAlias);
  return plan.is(With) || plan.is(RecursiveUnion) || ends_long_join_chain(plan) ||
         (alias && !alias->columns.empty() &&
          (alias->child.is(UnresolvedValues) || alias->child.is(UnresolvedTableFunction)));
}

// ResolveRelations: a name is a WITH query, else in the catalog, else a source and a path.
GRAFT_RULE_TO(ResolveRelations, Plan, .mandatory = true) {
  GRAFT_CASE((name), UnresolvedRelation(name)) {
    if (const Plan common = read_common_table(name, context)) return qualified(name, common);
    if (const auto entry = context.get<const Catalog>().find(name)) {
      const TableName& full_name = entry->full_name.empty() ? name : entry->full_name;
      return qualified(full_name, entry->relation ? scan_at({.table = full_name}, name.back(),
                                                            entry->relation, context)
                                                  : resolve_view(name, entry->view, context));
    }
    if (const auto source = source_in(name, context)) {
      return named(scan_at({.source = name[0], .arguments = {name[1]}}, name[1],
                           source->open({{"path", name[1]}}, {}, context), context));
    }
    throw unknown_table(name, context);
  };
}

// ResolveTableFunctions: a function in FROM becomes the relation that it gives.
GRAFT_RULE_TO(ResolveTableFunctions, Plan, .mandatory = true) {
  GRAFT_CASE((use, name, arguments), use = UnresolvedTableFunction(name, arguments)) {
    const auto& registry = context.get<const Registry>();
    const auto transform = registry.find<TableTransform>(name);
    for (size_t i = transform ? 1 : 0; i < arguments.size(); ++i) {
      if (!arguments[i].is(TableArgument)) continue;
      throw unsupported(fmt::format("a table as this argument of `{}`", name),
                        arguments[i].origin());
    }
    if (transform) return transformed(*transform, in_positions(name, arguments, context), context);
    const auto function = registry.find<TableFunction>(name);
    if (!function) {
      if (is_generator(name, context))
        return generated_table(unresolved_call(name, arguments).at(use.origin()), context);
      throw Error("UNRESOLVABLE_TABLE_VALUED_FUNCTION",
                  fmt::format("There is no table function named `{}`.{}", name,
                              did_you_mean(name, registry.names<TableFunction>())));
    }
    std::vector<Value> values;
    for (const Expr& argument : in_positions(name, arguments, context)) {
      values.push_back(constant_argument(argument, context));
    }
    return named(
        scan_at({.function = name, .arguments = values}, name, function->open(values), context));
  };
}

// ResolveInlineTables: gives the columns of VALUES their names and common types.
GRAFT_RULE_TO(ResolveInlineTables, Plan, .mandatory = true) {
  GRAFT_CASE((rows), UnresolvedValues(rows)) { return resolve_values(rows, context); };
}

// ResolveTableAliases: `AS t` changes only the names in scope; `AS t(a, b)` also renames columns.
GRAFT_RULE_TO(ResolveTableAliases, Plan, .mandatory = true) {
  GRAFT_CASE((name, input), SubqueryAlias(name, ColumnNames(), input = Named.where())) {
    const NamedPlan shown = without_hidden(input, context);
    return with_table(name, shown->names->columns(), shown->plan);
  };
  GRAFT_CASE((alias, input), alias = SubqueryAlias(_, _, input = Named.where())) {
    return renamed(*alias, input, "ASSIGNMENT_ARITY_MISMATCH", context);
  };
  GRAFT_CASE((alias, rows), alias = SubqueryAlias(_, _, rows = UnresolvedValues.where())) {
    return renamed(*alias, resolve(rows, context), "INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH",
                   context);
  };
  GRAFT_CASE((alias, use), alias = SubqueryAlias(_, _, use = UnresolvedTableFunction.where())) {
    return renamed(*alias, resolve(use, context), "NUM_TABLE_VALUE_ALIASES_MISMATCH", context);
  };
}

// ResolveSamples: keeps the names of a table's columns above its TABLESAMPLE.
GRAFT_RULE_TO(ResolveSamples, Plan, .mandatory = true) {
  GRAFT_CASE((fraction, seed, names, plan), TableSample(fraction, seed, Named(names, plan))) {
    return Named(names, TableSample(fraction, seed, plan));
  };
}

// ResolveHints: keeps the names of a hinted input above its hint.
GRAFT_RULE_TO(ResolveHints, Plan, .mandatory = true) {
  GRAFT_CASE((hint, leading, names, plan), Hinted(hint, leading, Named(names, plan))) {
    return Named(names, Hinted(hint, leading, plan));
  };
}

}  // namespace graft::analyzer
