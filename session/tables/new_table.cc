#include "graft/session/tables/new_table.h"

#include <numeric>
#include <utility>

#include "graft/files/paths.h"
#include "graft/session/tables/columns.h"
#include "graft/session/tables/rows.h"
#include "graft/session/tables/sources.h"
#include "graft/session/warehouse/definitions.h"
#include "graft/session/write.h"

namespace graft::statements {
namespace {

// As in Spark, the partition columns go last.
std::vector<size_t> stored_order(const Exprs& columns, const ColumnNames& partitioning) {
  std::vector<size_t> order(columns.size());
  std::iota(order.begin(), order.end(), 0);
  Schema named;
  for (const std::string& name : partitioning) {
    const auto position = position_of(name, columns);
    if (!position) {
      throw Error("COLUMN_NOT_DEFINED_IN_TABLE",
                  fmt::format("The table has no column `{}` to be partitioned by.", name));
    }
    named.push_back({name, TypeId::null});
    std::erase(order, *position);
    order.push_back(*position);
  }
  require_distinct_names(named);
  return order;
}

bool stores_files(const Job& job, const std::string& source) {
  return require_source(source, job.session().registry)->stores_files();
}

// `own` is where the rows go if the source stores files and is given no path.
TableSource source_for(const Job& job, const std::string& name, const Options& options, Home own) {
  TableSource source{own, source_or_default(job, name), options};
  // A plain table in memory loads no module.
  if (own == Home::memory && name.empty() && options.empty()) return source;
  const auto path = source.options.find("path");
  const bool has_path = path != source.options.end();
  if (has_path || !stores_files(job, source.name)) source.home = Home::external;
  // It is to mean the same from any working folder.
  if (has_path && !path->second.empty() && stores_files(job, source.name)) {
    path->second = files::whole_path(path->second);
  }
  return source;
}

void require_columns(const StoredTable& table) {
  if (!table.columns.empty()) return;
  throw Error("UNABLE_TO_INFER_SCHEMA",
              fmt::format("A {} table with no path needs a list of columns.", table.source.name));
}

void fill_with_nothing(const Job& job, StoredTable& table) {
  require_columns(table);
  fill_new_table(job, table, no_rows(schema_of(table.columns), job.context()),
                 SaveMode::error_if_exists);
}

// Data that is there is left as it is. As in Spark, a table with columns may start a new folder.
void attach(const Job& job, StoredTable& table) {
  try {
    open_new(job, table);
  } catch (const Error& error) {
    if (error.error_class() != "PATH_NOT_FOUND" || table.columns.empty()) throw;
    if (is_over_glob(job, table)) throw;
    fill_with_nothing(job, table);
  }
}

}  // namespace

StoredTable new_table(const Job& job, const CreateTableNode& create) {
  if (create.query && !create.columns.empty()) {
    throw Error("PARSE_SYNTAX_ERROR",
                "A table takes its columns from a list or from AS, not both.");
  }
  const auto& warehouse = job.session().warehouse;
  StoredTable table{.partition_columns = create.partitioning.size(),
                    .source = source_for(job, create.source, create.options,
                                         warehouse ? Home::warehouse : Home::memory),
                    .comment = create.comment};
  const Plan query = create.query ? QueryPlans(job, create.query).analyzed() : Plan();
  const Exprs written = query ? columns_of(job, query) : create.columns;
  check_columns(job, written);
  Exprs values;
  for (const size_t position : stored_order(written, create.partitioning)) {
    table.columns.push_back(written[position]);
    if (query) values.push_back(output_of(query)[position]);
  }

  const bool is_external = table.source.home == Home::external;
  if (warehouse) {
    // What the warehouse would refuse is refused before anything is written.
    saved_text(job, table);
    require_outside_warehouse(job, table.source.options);
  }
  if (query) {
    const bool replaces = create.if_exists == IfExists::replace;
    fill_new_table(job, table, Project(values, query),
                   replaces ? SaveMode::overwrite : SaveMode::error_if_exists);
    // A database has chosen types of its own.
    if (is_external && !stores_files(job, table.source.name)) {
      table.columns = {};
      table.partition_columns = 0;
    }
  } else if (is_external) {
    attach(job, table);
  } else {
    fill_with_nothing(job, table);
  }
  return table;
}

StoredTable new_table_like(const Job& job, const CreateTableLikeNode& create) {
  const TableStore::Found model = require_defined(job, create.model);
  CreateTableNode table{.name = create.name,
                        .columns = columns_of(job, model),
                        .if_exists = create.if_exists,
                        .source = create.source,
                        .options = create.options};
  for (const Expr& column : std::span(table.columns).last(model.table->partition_columns)) {
    table.partitioning.push_back(column.as(ColumnDefinition)->name);
  }
  const TableSource& source = model.table->source;
  if (table.source.empty() && !source.name.empty() && stores_files(job, source.name)) {
    table.source = source.name;
    for (const auto& option : source.options) {
      if (option.first != "path") table.options.insert(option);
    }
  }
  return new_table(job, table);
}

StoredTable new_source_view(const Job& job, const CreateSourceViewNode& create) {
  require_distinct_names(create.schema);
  StoredTable table{.source = source_for(job, create.source, create.options, Home::memory)};
  for (const Field& field : create.schema) table.columns.push_back(plain_column(field));
  // As in Spark, a format of files that is given none has no rows.
  if (table.source.home == Home::memory && !table.columns.empty()) {
    fill_with_nothing(job, table);
  } else {
    open_new(job, table);
  }
  return table;
}

}  // namespace graft::statements
