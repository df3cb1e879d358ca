#include "graft/session/tables/rows.h"

#include <absl/strings/match.h>

#include <utility>

#include "graft/files/file_system.h"
#include "graft/session/secrets.h"
#include "graft/session/tables/columns.h"
#include "graft/session/tables/sources.h"
#include "graft/session/warehouse/definitions.h"
#include "graft/session/write.h"

namespace graft::statements {
namespace {

std::shared_ptr<const MemoryTable> appended(const Job& job, const MemoryTable& table,
                                            const Exprs& columns, const Plan& rows) {
  QueryRun run(checked_rows(job, columns, rows).physical(), job.context(), job.resources());
  return table.append(run);
}

Plan scan(std::shared_ptr<const Relation> relation, Context& context) {
  return scan_of({"table", std::move(relation)}, context);
}

// Whether a row is in the partition, which has a value or none for each of the last columns.
Expr is_in(const Exprs& partition, const Plan& rows) {
  const auto columns = std::span(output_of(rows)).last(partition.size());
  Exprs matches;
  for (size_t i = 0; i < partition.size(); ++i) {
    if (partition[i]) matches.push_back(EqualNullSafe(columns[i], partition[i]));
  }
  return matches.empty() ? Literal(true) : conjunction(matches);
}

Plan both(const Plan& first, const Plan& second, Context& context) {
  Attributes output;
  for (const AttributeRef& column : output_of(first)) {
    output.push_back(new_attribute({column->name, column->type}, context));
  }
  return Union(std::move(output), {first, second});
}

// The new rows make a new MemoryTable, so that a failure changes nothing.
void store_in_memory(const Job& job, StoredTable& table, const Exprs& columns,
                     const NewRows& change) {
  Context& context = job.context();
  const auto empty = MemoryTable::empty(schema_of(columns));
  auto kept = std::static_pointer_cast<const MemoryTable>(table.definition.relation);
  const Plan old = scan(kept, context);
  Plan rows = change.rows;
  if (change.dynamic) {
    const auto fresh = appended(job, *empty, columns, rows);
    rows = scan(fresh, context);
    const Plan written = scan(fresh, context);
    const Exprs values = to_exprs(output_of(written));
    const Exprs partition(values.end() - std::ssize(change.partition), values.end());
    kept =
        appended(job, *empty, columns, Join(JoinType::anti, old, written, is_in(partition, old)));
  } else if (change.overwrite) {
    kept = std::ranges::all_of(change.partition, std::logical_not())
               ? empty
               : appended(job, *empty, columns, Filter(Not(is_in(change.partition, old)), old));
  }
  table.definition = entry_for(appended(job, *kept, columns, rows), columns);
}

void write(const Job& job, const StoredTable& table, const Exprs& columns, const Plan& rows,
           WriteRequest request) {
  const auto source = require_source(table.source.name, job.session().registry);
  request.options = with_secrets(table.source.options);
  request.options.erase("partitionoverwritemode");  // `dynamic` has the last word
  for (const Expr& column : std::span(columns).last(table.partition_columns)) {
    request.partition_by.push_back(column.as(ColumnDefinition)->name);
  }
  QueryPlans query = checked_rows(job, columns, rows);
  if (table.source.home == Home::external) require_outside_warehouse(job, request.options);
  write_table(query, *source, std::move(request), settings_for(table, job.settings()));
}

void store_in_source(const Job& job, StoredTable& table, const Exprs& columns,
                     const NewRows& change) {
  WriteRequest request{.mode = change.overwrite ? SaveMode::overwrite : SaveMode::append,
                       .dynamic = change.dynamic,
                       .into_table = true};
  Plan rows = change.rows;
  if (change.overwrite && !change.dynamic) {
    const auto open = std::ranges::find_if(change.partition, std::logical_not());
    for (const Expr& value : std::span(change.partition.begin(), open)) {
      request.fixed_partition.push_back(value.as(Literal)->value);
    }
    // A writer can fix only the first columns, so the rows that stay under those are written again.
    if (!std::all_of(open, change.partition.end(), std::logical_not())) {
      Exprs prefix(change.partition.begin(), open);
      prefix.resize(change.partition.size());
      const Plan old = scan(table.definition.relation, job.context());
      const Expr stays = And(is_in(prefix, old), Not(is_in(change.partition, old)));
      rows = both(Filter(stays, old), rows, job.context());
    }
  }
  write(job, table, columns, rows, std::move(request));
  table.definition = {};
}

}  // namespace

void store_rows(const Job& job, StoredTable& table, const Exprs& columns, const NewRows& change) {
  (table.source.home == Home::memory ? store_in_memory : store_in_source)(job, table, columns,
                                                                          change);
}

void fill_new_table(const Job& job, StoredTable& table, const Plan& rows, SaveMode mode) {
  const Exprs& columns = table.columns;
  if (table.source.home == Home::memory) {
    const auto empty = MemoryTable::empty(schema_of(columns));
    const auto* values = rows.as(Values);
    const bool has_none = values && values->rows.empty();
    table.definition = entry_for(has_none ? empty : appended(job, *empty, columns, rows), columns);
    return;
  }
  if (table.source.home == Home::warehouse) {
    table.source.options["path"] = job.session().warehouse->staged_data();
    mode = SaveMode::error_if_exists;
  }
  write(job, table, columns, rows, {.mode = mode});
  table.definition = {};
}

bool is_over_glob(const Job& job, const StoredTable& table) {
  const std::string path = table.source.options.text("path").value_or("");
  return path.find_first_of("*?[{") != std::string::npos &&
         require_source(table.source.name, job.session().registry)->stores_files() &&
         !file_system_for(path, job.context())->find(path);
}

Plan no_rows(const Schema& schema, Context& context) {
  Attributes output;
  for (const Field& field : schema) output.push_back(new_attribute(field, context));
  return Values(std::move(output), {});
}

bool overwrites_dynamically(const Job& job, const Options& options) {
  const std::string mode =
      options.text("partitionOverwriteMode")
          .value_or(
              job.settings().get("spark.sql.sources.partitionOverwriteMode").value_or("static"));
  if (absl::EqualsIgnoreCase(mode, "static")) return false;
  if (absl::EqualsIgnoreCase(mode, "dynamic")) return true;
  throw Error("INVALID_OPTIONS", "The option `partitionOverwriteMode` must be static or dynamic.");
}

}  // namespace graft::statements
