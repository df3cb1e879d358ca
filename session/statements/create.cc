// CREATE, ALTER and DROP, of tables and views.

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/ranges.h>

#include <numeric>
#include <utility>

#include "graft/session/statements/columns.h"

namespace graft::statements {
namespace {

// Gives a name the definition that `define` makes, unless the name is to keep the one it has.
Result create(const Job& job, const TableName& name, Space space, IfExists if_exists,
              absl::FunctionRef<StoredTable(const TableKey&)> define) {
  TableStore& tables = job.session().tables;
  const auto lock = tables.lock_for_change();
  const TableKey key = tables.key_for(name, space);
  const auto existing = tables.at(key);
  if (existing && if_exists == IfExists::keep) return {};
  if (existing && if_exists == IfExists::fail) throw already_exists(name, key);
  StoredTable table = define(key);
  // Or else CREATE OR REPLACE VIEW would throw a table's rows away.
  if (existing && space == Space::schema && existing->definition.relation &&
      table.definition.view) {
    throw Error("EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE",
                fmt::format("{} is a table, which a view cannot replace.", quoted_name(name)));
  }
  tables.put(key, std::move(table));
  return {};
}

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

StoredTable new_table(const Job& job, const CreateTableNode& table) {
  const Plan query = table.query ? QueryPlans(job, table.query).analyzed() : Plan();
  const Exprs written = query ? columns_of(job, query) : table.columns;
  check_columns(job, written);
  Exprs columns;
  Exprs values;
  for (const size_t position : stored_order(written, table.partitioning)) {
    columns.push_back(written[position]);
    if (query) values.push_back(output_of(query)[position]);
  }
  auto rows = MemoryTable::empty(schema_of(columns));
  if (query) rows = with_rows(job, *rows, columns, Project(values, query));
  return {.definition = entry_for(rows, columns),
          .columns = columns,
          .partition_columns = table.partitioning.size()};
}

// As in Spark, either word takes a temporary view.
void require_kind(const TableStore::Found& found, bool view, std::string_view verb,
                  const char* error_class) {
  if (found.key.is_temporary() || view == static_cast<bool>(found.table->definition.view)) return;
  throw Error(error_class, fmt::format("`{}` is a {}: use {} {}.", found.key.name,
                                       view ? "table" : "view", verb, view ? "TABLE" : "VIEW"));
}

TableStore::Found require_alterable(const TableName& name, bool view, const TableStore& tables) {
  TableStore::Found found = require_table(name, tables);
  require_kind(
      found, view, "ALTER",
      view ? "EXPECT_VIEW_NOT_TABLE.USE_ALTER_TABLE" : "EXPECT_TABLE_NOT_VIEW.USE_ALTER_VIEW");
  return found;
}

std::shared_ptr<const DataSource> require_source(const std::string& name,
                                                 const Registry& registry) {
  if (auto source = registry.find<DataSource>(name)) return source;
  throw Error("DATA_SOURCE_NOT_FOUND",
              fmt::format("There is no data source `{}`; the sources are: {}.", name,
                          fmt::join(registry.names<DataSource>(), ", ")));
}

}  // namespace

Error already_exists(const TableName& name, const TableKey& key) {
  return {key.is_temporary() ? "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS" : "TABLE_OR_VIEW_ALREADY_EXISTS",
          fmt::format("A table or view {} exists already.", quoted_name(name))};
}

GRAFT_RULE_TO(RunCreate, Outcome, .mandatory = true) {
  GRAFT_CASE((name, query, temporary, if_exists), CreateView(name, query, temporary, if_exists)) {
    const Job& job = context.get<Job>();
    return create(job, name, temporary ? Space::temporary : Space::schema, if_exists,
                  [&](const TableKey& key) { return StoredTable{define_view(job, key, query)}; });
  };
  GRAFT_CASE((view), view = CreateSourceView.where()) {
    const Space space = view->temporary ? Space::temporary : Space::schema;
    return create(context.get<Job>(), view->name, space, view->if_exists, [&](auto&) {
      require_distinct_names(view->schema);
      const auto source = require_source(view->source, context.get<const Registry>());
      // As in Spark, a format of files that is given none has no rows.
      const bool is_empty = view->options.empty() && !view->schema.empty() &&
                            (absl::EqualsIgnoreCase(view->source, "parquet") ||
                             absl::EqualsIgnoreCase(view->source, "csv"));
      return StoredTable{{is_empty ? MemoryTable::empty(view->schema)
                                   : source->open(view->options, view->schema, context)}};
    });
  };
  GRAFT_CASE((table), table = CreateTable.where()) {
    const Job& job = context.get<Job>();
    return create(job, table->name, Space::schema, table->if_exists,
                  [&](auto&) { return new_table(job, *table); });
  };
  GRAFT_CASE((name, model, if_exists), CreateTableLike(name, model, if_exists)) {
    const Job& job = context.get<Job>();
    return create(job, name, Space::schema, if_exists, [&](auto&) {
      const TableStore::Found found = require_table(model, job.session().tables);
      const Exprs columns = columns_of(job, found);
      return StoredTable{.definition = entry_for(MemoryTable::empty(schema_of(columns)), columns),
                         .columns = columns,
                         .partition_columns = found.table->partition_columns};
    });
  };
}

GRAFT_RULE_TO(RunAlter, Outcome, .mandatory = true) {
  GRAFT_CASE((name, new_name, view), Rename(name, new_name, view)) {
    TableStore& tables = context.get<Job>().session().tables;
    const auto lock = tables.lock_for_change();
    const auto [key, table] = require_alterable(name, view, tables);
    const TableKey renamed{key.database, absl::AsciiStrToLower(new_name.back())};
    if (new_name.size() > 1 &&
        TableStore::database_key({new_name.begin(), new_name.end() - 1}) != key.database) {
      throw Error("UNSUPPORTED_FEATURE.TABLE_OPERATION",
                  fmt::format("RENAME cannot move {} to another database.", quoted_name(name)));
    }
    if (tables.at(renamed)) throw already_exists(new_name, renamed);
    tables.put(renamed, *table);
    tables.erase(key);
    return Result{};
  };
  GRAFT_CASE((name, query), AlterView(name, query)) {
    const Job& job = context.get<Job>();
    TableStore& tables = job.session().tables;
    const auto lock = tables.lock_for_change();
    const TableKey key = require_alterable(name, true, tables).key;
    tables.put(key, {define_view(job, key, query)});
    return Result{};
  };
}

GRAFT_RULE_TO(RunDrop, Outcome, .mandatory = true) {
  GRAFT_CASE((name, view, if_exists), Drop(name, view, if_exists)) {
    TableStore& tables = context.get<Job>().session().tables;
    const auto lock = tables.lock_for_change();
    if (if_exists && !tables.find(name)) return Result{};
    const TableStore::Found found = require_table(name, tables);
    require_kind(found, view, "DROP", "WRONG_COMMAND_FOR_OBJECT_TYPE");
    tables.erase(found.key);
    return Result{};
  };
}

}  // namespace graft::statements
