#include "graft/session/tables/columns.h"

#include <absl/strings/match.h>

#include "graft/algebra/data/coercion.h"
#include "graft/algebra/plans/padded_columns.h"
#include "graft/session/tables/sources.h"

namespace graft::statements {
namespace {

bool is_default(const Expr& value) {
  const auto* column = value.as(UnresolvedColumn);
  return column && column->name.size() == 1 && absl::EqualsIgnoreCase(column->name[0], "default");
}

Exprs filled_in(Exprs row, absl::FunctionRef<Expr(size_t)> value_at) {
  for (size_t i = 0; i < row.size() && !row[i].is(Star); ++i) {
    if (is_default(row[i])) {
      if (Expr value = value_at(i)) row[i] = std::move(value);
    } else if (std::ranges::any_of(collect(row[i], UnresolvedColumn), is_default)) {
      throw Error("DEFAULT_PLACEMENT_INVALID", "DEFAULT cannot be part of an expression.",
                  row[i].origin());
    }
  }
  return row;
}

void check_default(const Job& job, const ColumnDefinitionNode& column) {
  const auto invalid = [&](std::string_view subclass, std::string_view fault) {
    return Error(fmt::format("INVALID_DEFAULT_VALUE.{}", subclass),
                 fmt::format("The default of `{}` {}.", column.name, fault),
                 column.default_value.origin());
  };
  if (has_subquery(column.default_value)) throw invalid("SUBQUERY_EXPRESSION", "has a subquery");
  for (const auto& name : collect(column.default_value, UnresolvedColumn)) {
    if (!absl::StartsWithIgnoreCase(name->name[0], "current_")) {
      throw invalid("UNRESOLVED_EXPRESSION", "reads a column");
    }
  }
  const Plan value = QueryPlans(job, select_values({column.default_value})).analyzed();
  if (!deterministic(value)) throw invalid("NOT_CONSTANT", "differs each time");
  const DataType type = output_of(value)[0]->type;
  if (!can_store(type, column.type)) {
    throw invalid("DATA_TYPE", fmt::format("is {}, not {}", to_sql(type), to_sql(column.type)));
  }
  evaluate(job, Cast(column.default_value, column.type));
}

}  // namespace

Schema schema_of(const Exprs& columns) {
  Schema schema;
  for (const Expr& definition : columns) {
    const auto* column = definition.as(ColumnDefinition);
    schema.push_back({column->name, column->type, column->nullable});
  }
  return schema;
}

Exprs columns_of(const Job& job, const TableStore::Found& table) {
  const auto known = defined(table, job.session(), job.context());
  if (!known.table->columns.empty()) return known.table->columns;
  const auto open = opened(known, job.session(), job.context());
  const StoredTable& stored = *open.table;
  if (stored.definition.view) {
    return columns_of(job, QueryPlans(job, stored.definition.view).analyzed());
  }
  Exprs columns;
  for (const Field& field : stored.definition.relation->schema()) {
    columns.push_back(plain_column(field));
  }
  return columns;
}

Exprs columns_of(const Job& job, const Plan& query) {
  const PaddedColumns lengths = padded_columns(query, job.catalog());
  Exprs columns;
  for (const AttributeRef& result : output_of(query)) {
    Ref<ColumnDefinitionKind> column(plain_column({result->name, result->type}));
    const auto length = lengths.find(result->id);
    columns.push_back(length == lengths.end()
                          ? Expr(column)
                          : column.with(ColumnDefinition.length = std::optional(length->second),
                                        ColumnDefinition.padded = true));
  }
  return columns;
}

std::optional<size_t> position_of(std::string_view name, const Exprs& columns) {
  for (size_t i = 0; i < columns.size(); ++i) {
    if (absl::EqualsIgnoreCase(columns[i].as(ColumnDefinition)->name, name)) return i;
  }
  return std::nullopt;
}

void check_columns(const Job& job, const Exprs& columns) {
  require_distinct_names(schema_of(columns));
  for (const Expr& definition : columns) {
    const auto* column = definition.as(ColumnDefinition);
    if (column->default_value) check_default(job, *column);
  }
}

Expr default_of(const Job& job, const Expr& column) {
  const auto* definition = column.as(ColumnDefinition);
  if (!definition->default_value) return Literal(Value::null(definition->type));
  return Literal(evaluate(job, Cast(definition->default_value, definition->type)));
}

Plan with_defaults(const Plan& query, absl::FunctionRef<Expr(size_t)> value_at) {
  if (const auto* select = query.as(Select)) {
    return Ref<SelectKind>(query).with(Select.columns = filled_in(select->columns, value_at));
  }
  if (!query.is(UnresolvedValues)) return query;
  return query.map_children<Expr>([&](const Expr& row) {
    return Ref<TupleKind>(row).with(Tuple.values = filled_in(row.as(Tuple)->values, value_at));
  });
}

CatalogEntry entry_for(std::shared_ptr<const Relation> rows, const Exprs& columns) {
  CatalogEntry entry{std::move(rows)};
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto* column = columns[i].as(ColumnDefinition);
    if (!column->padded) continue;
    entry.padded_lengths.resize(columns.size());
    entry.padded_lengths[i] = column->length.value_or(0);
  }
  return entry;
}

}  // namespace graft::statements
