#include <absl/strings/match.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "graft/algebra/data/coercion.h"
#include "graft/session/statements/statements.h"

namespace graft::statements {

// Passes its child's rows on, and fails at a NULL in a column that `schema` declares NOT NULL.
GRAFT_NODE(NotNullCheckExec, Physical, (Schema, schema), (Physical, child));

namespace {

void check_not_null(const Schema& schema, const Batch& batch, Selection rows) {
  for (size_t column = 0; column < schema.size(); ++column) {
    const ColumnData& values = *batch.columns[column];
    if (schema[column].nullable || !values.nulls) continue;
    for (size_t i = 0; i < rows.size; ++i) {
      if (!values.is_null(rows[i])) continue;
      throw Error("NOT_NULL_ASSERT_VIOLATION",
                  fmt::format("The column `{}` is NOT NULL, but a new row has NULL in it.",
                              schema[column].name));
    }
  }
}

std::shared_ptr<const MemoryTable> require_writable(const TableName& name,
                                                    const CatalogEntry& definition) {
  if (auto table = std::dynamic_pointer_cast<const MemoryTable>(definition.relation)) return table;
  throw Error(definition.view ? "EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE"
                              : "UNSUPPORTED_FEATURE.TABLE_OPERATION",
              fmt::format("Cannot write to {}: it is {}.", quoted_name(name),
                          definition.view ? "a view" : "read from a data source"));
}

// The table's columns that the query's columns go to.
Ordinals targets_of(const std::vector<std::string>& names, const Schema& schema) {
  Ordinals targets(names.empty() ? schema.size() : 0);
  std::iota(targets.begin(), targets.end(), 0);
  Schema named;
  for (const std::string& name : names) {
    const auto field = std::ranges::find_if(
        schema, [&](const Field& field) { return absl::EqualsIgnoreCase(field.name, name); });
    if (field == schema.end()) {
      std::vector<std::string> known;
      for (const Field& other : schema) known.push_back(other.name);
      throw Error("UNRESOLVED_COLUMN.WITH_SUGGESTION",
                  fmt::format("The table has no column `{}`; it has `{}`.", name,
                              fmt::join(known, "`, `")));
    }
    targets.push_back(field - schema.begin());
    named.push_back(*field);
  }
  require_distinct_names(named);
  return targets;
}

// The analyzed query, with exactly the table's columns.
Plan fit_to_table(const Plan& query, const InsertNode& insert, const Schema& schema,
                  Context& context) {
  const Attributes& given = output_of(query);
  const Ordinals targets = targets_of(insert.columns, schema);
  if (given.size() != targets.size()) {
    throw Error(given.size() > targets.size()
                    ? "INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS"
                    : "INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS",
                fmt::format("The number of columns to fill in {} is {}, but the new rows have {}.",
                            quoted_name(insert.name), targets.size(), given.size()));
  }
  Exprs columns(schema.size());
  for (size_t i = 0; i < given.size(); ++i) {
    const Field& field = schema[targets[i]];
    if (!can_store(given[i]->type, field.type)) {
      throw Error(
          "INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST",
          fmt::format("The column `{}` of {} is {}, and cannot take {} without a CAST.", field.name,
                      quoted_name(insert.name), to_sql(field.type), to_sql(given[i]->type)));
    }
    columns[targets[i]] = cast_to(given[i], field.type);
  }
  for (size_t i = 0; i < schema.size(); ++i) {
    const Expr value = columns[i] ? columns[i] : Literal(Value::null(schema[i].type));
    columns[i] = new_alias(value, schema[i].name, context);
  }
  return Project(std::move(columns), query);
}

}  // namespace

// The new rows make a new table, which takes the old one's place only once it is whole.
GRAFT_RULE_TO(RunInsert, Outcome, .mandatory = true) {
  GRAFT_CASE((insert), insert = Insert.where()) {
    const Job& job = context.get<Job>();
    TableStore& tables = job.session().tables;
    const auto lock = tables.lock_for_change();
    const auto [key, stored] = require_table(insert->name, tables);
    const auto table = require_writable(insert->name, stored->definition);
    const Schema& schema = table->schema();

    const Plan query = QueryPlans(job, insert->query).analyzed();
    const Tree optimized =
        job.run_phase(phases::optimization, fit_to_table(query, *insert, schema, context));
    const Physical rows(job.run_phase(phases::planning, optimized));
    QueryRun run(NotNullCheckExec(schema, rows), context, job.resources());
    tables.put(key, {{(insert->overwrite ? MemoryTable::empty(schema) : table)->append(run)}});
    return Result{};
  };
}

GRAFT_RULE_TO(RunNotNullCheck, Operator, .mandatory = true) {
  GRAFT_CASE((schema, child), NotNullCheckExec(schema, child)) {
    return [schema, input = context.get<Execution>().prepare(child)](Sink sink) {
      input([&](Task& task, const Batch& batch, Selection rows) {
        check_not_null(schema, batch, rows);
        sink(task, batch, rows);
      });
    };
  };
}

}  // namespace graft::statements
