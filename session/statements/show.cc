// SHOW and DESCRIBE, with Spark's columns.

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <set>

#include "graft/algebra/interfaces/expanded_function.h"
#include "graft/algebra/interfaces/function.h"
#include "graft/algebra/interfaces/table_transform.h"
#include "graft/files/partitions.h"
#include "graft/session/secrets.h"
#include "graft/session/statistics/analyze.h"
#include "graft/session/tables/columns.h"
#include "graft/session/tables/sources.h"
#include "graft/session/tables/table_text.h"

namespace graft::statements {
namespace {

using Rows = std::vector<std::vector<Value>>;

Result strings(std::initializer_list<const char*> names, const Rows& rows) {
  Schema schema;
  for (const char* name : names) schema.push_back({name, TypeId::string});
  return Result::of_rows(std::move(schema), rows);
}

bool matches(const std::string& name, std::string_view pattern) {
  for (const std::string_view choice : absl::StrSplit(pattern, '|')) {
    const std::string glob(absl::StripAsciiWhitespace(choice));
    if (fnmatch(glob.c_str(), name.c_str(), FNM_CASEFOLD) == 0) return true;
  }
  return false;
}

Result matching(const char* heading, const std::set<std::string>& names, std::string_view pattern) {
  Rows rows;
  for (const std::string& name : names) {
    if (matches(name, pattern)) rows.push_back({name});
  }
  return strings({heading}, rows);
}

std::set<std::string> function_names(const Registry& registry) {
  std::set<std::string> names;
  for (const auto& kind : {registry.names<Function>(), registry.names<TableFunction>(),
                           registry.names<TableTransform>(), registry.names<ExpandedFunction>()}) {
    names.insert(kind.begin(), kind.end());
  }
  return names;
}

Result tables_in(const TableStore& tables, const ShowListNode& show) {
  const TableName name = show.within.empty() ? TableName{tables.current_database()} : show.within;
  const std::string database = TableStore::database_key(name) == global_database
                                   ? global_database
                                   : tables.require_database(name);
  const bool views_only = show.listing == Listing::views;
  Rows rows;
  for (const std::string& shown : {database, std::string()}) {
    for (const auto& [key, table] : tables.all()) {
      if (key.database != shown || !matches(key.name, show.pattern)) continue;
      if (views_only && !key.is_temporary() && !table->is_view()) continue;
      rows.push_back({key.database, key.name, key.is_temporary()});
    }
  }
  return Result::of_rows({{"namespace", TypeId::string, false},
                          {views_only ? "viewName" : "tableName", TypeId::string, false},
                          {"isTemporary", TypeId::boolean, false}},
                         rows);
}

Result partitions_of(const Job& job, const TableName& name) {
  const auto [key, table] = require_defined(job, name);
  if (table->partition_columns == 0) {
    throw Error("INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY",
                fmt::format("{} is not partitioned.", quoted_name(name)));
  }
  Exprs keys;
  for (const Expr& column : std::span(table->columns).last(table->partition_columns)) {
    keys.push_back(UnresolvedColumn(NameParts{column.as(ColumnDefinition)->name}));
  }
  const Result found =
      QueryPlans(job, Select(true, keys, {}, Expr(), {}, UnresolvedRelation(name))).collect();
  std::set<std::string> partitions;
  for (const auto& row : found.rows()) {
    files::Partition partition;
    for (const Value& value : row) {
      partition.push_back(
          {found.schema[partition.size()].name, files::partition_text(value, found.time_zone)});
    }
    partitions.insert(files::partition_folders(partition));
  }
  return matching("partition", partitions, "*");
}

Result listed_for(const Job& job, const ShowListNode& show) {
  const TableStore& tables = job.session().tables;
  switch (show.listing) {
    case Listing::catalogs:
      return matching("catalog", {session_catalog}, show.pattern);
    case Listing::databases: {
      std::set<std::string> names;
      for (const auto& [name, comment] : tables.databases()) names.insert(name);
      return matching("namespace", names, show.pattern);
    }
    case Listing::current_database:
      return strings({"catalog", "namespace"}, {{session_catalog, tables.current_database()}});
    case Listing::tables:
    case Listing::views:
      return tables_in(tables, show);
    case Listing::columns: {
      Rows rows;
      for (const Expr& column : columns_of(job, require_table(show.within, tables))) {
        rows.push_back({column.as(ColumnDefinition)->name});
      }
      return strings({"col_name"}, rows);
    }
    case Listing::partitions:
      return partitions_of(job, show.within);
    case Listing::functions:
      return matching("function", function_names(job.session().registry), show.pattern);
    case Listing::user_functions:
      break;
  }
  return strings({"function"}, {});
}

// Its name, type and comment.
std::vector<Value> described(const Expr& definition) {
  const auto* column = definition.as(ColumnDefinition);
  const std::string type =
      column->length ? fmt::format("{}({})", column->padded ? "char" : "varchar", *column->length)
                     : to_string(column->type);
  return {column->name, type,
          column->comment ? Value(*column->comment) : Value::null(TypeId::string)};
}

Rows described(std::span<const Expr> columns) {
  Rows rows;
  for (const Expr& column : columns) rows.push_back(described(column));
  return rows;
}

Result description(const Rows& rows) { return strings({"col_name", "data_type", "comment"}, rows); }

void add_section(Rows& rows, const char* title, const Rows& section) {
  if (section.empty()) return;
  rows.push_back({"", "", ""});
  rows.push_back({title, "", ""});
  rows.insert(rows.end(), section.begin(), section.end());
}

Rows details_of(const TableKey& key, const StoredTable& table, const std::string& size) {
  Rows rows;
  const auto add = [&](const char* name, const std::string& value) {
    if (!value.empty()) rows.push_back({name, value, ""});
  };
  const bool is_external = table.source.home == Home::external;
  add("Catalog", session_catalog);
  add("Database", key.database);
  add("Table", key.name);
  add("Type", table.is_view() ? "VIEW" : is_external ? "EXTERNAL" : "MANAGED");
  add("Provider", table.source.name);
  add("Comment", table.comment);
  add("View Text", table.view_text.query);
  add("Statistics", size);
  Options options = redacted(table.source.options);
  if (const auto path = options.extract("path")) add("Location", path.mapped());
  std::vector<std::string> shown;
  for (const auto& [name, value] : options) shown.push_back(fmt::format("{}={}", name, value));
  if (!shown.empty()) add("Storage Properties", fmt::format("[{}]", fmt::join(shown, ", ")));
  return rows;
}

Result describe_table(const Job& job, const TableStore::Found& found, const Exprs& columns,
                      bool extended) {
  const auto& [key, table] = found;
  Rows rows = described(columns);
  if (table->partition_columns > 0) {
    rows.push_back({"# Partition Information", "", ""});
    rows.push_back({"# col_name", "data_type", "comment"});
    std::ranges::move(described(std::span(columns).last(table->partition_columns)),
                      std::back_inserter(rows));
  }
  if (extended && !key.is_temporary()) {
    add_section(rows, "# Detailed Table Information",
                details_of(key, *table, described_size(job, found)));
  }
  Rows defaults;
  for (const Expr& column : columns) {
    if (!column.as(ColumnDefinition)->default_value) continue;
    defaults.push_back(described(column));
    defaults.back().back() = column.as(ColumnDefinition)->default_text;
  }
  add_section(rows, "# Column Default Values", defaults);
  return description(rows);
}

Result describe_column(const Job& job, const TableStore::Found& table, const Exprs& columns,
                       const NameParts& name, bool extended) {
  const auto position = name.size() == 1 ? position_of(name[0], columns) : std::nullopt;
  if (!position) {
    throw Error("COLUMN_NOT_FOUND", fmt::format("The table has no column {}.", quoted_name(name)));
  }
  const std::vector<Value> row = described(columns[*position]);
  Rows rows{
      {"col_name", row[0]}, {"data_type", row[1]}, {"comment", row[2].is_null() ? "NULL" : row[2]}};
  if (extended)
    std::ranges::move(described_figures(job, table, *position), std::back_inserter(rows));
  return strings({"info_name", "info_value"}, rows);
}

}  // namespace

// RunShow: runs the SHOW statements.
GRAFT_RULE_TO(RunShow, Outcome, .mandatory = true) {
  GRAFT_CASE((show), show = ShowList.where()) { return listed_for(context.get<Job>(), *show); };
  GRAFT_CASE((name), ShowCreateTable(name)) {
    auto [key, found] = require_defined(context.get<Job>(), name);
    if (key.is_temporary()) {
      throw Error("EXPECT_PERMANENT_VIEW_NOT_TEMP",
                  fmt::format("{} is a temporary view.", quoted_name(name)));
    }
    StoredTable table = *found;
    table.source.options = redacted(table.source.options);
    return strings({"createtab_stmt"},
                   {{create_statement(key.full_name(), table, Quoting::where_needed) + "\n"}});
  };
}

// RunDescribe: describes a table, a query or a database.
GRAFT_RULE_TO(RunDescribe, Outcome, .mandatory = true) {
  GRAFT_CASE((name, column, extended), DescribeTable(name, column, extended)) {
    const Job& job = context.get<Job>();
    const TableStore::Found table = require_defined(job, name);
    const Exprs columns = columns_of(job, table);
    return column.empty() ? describe_table(job, table, columns, extended)
                          : describe_column(job, table, columns, column, extended);
  };
  GRAFT_CASE((query), DescribeQuery(query)) {
    const Job& job = context.get<Job>();
    return description(described(columns_of(job, QueryPlans(job, query).analyzed())));
  };
  GRAFT_CASE((name), DescribeDatabase(name)) {
    const TableStore& tables = context.get<Job>().session().tables;
    const std::string database = tables.require_database(name);
    return strings({"info_name", "info_value"}, {{"Catalog Name", session_catalog},
                                                 {"Namespace Name", database},
                                                 {"Comment", tables.databases()[database]},
                                                 {"Owner", current_user()}});
  };
  GRAFT_CASE((written), DescribeFunction(written)) {
    const std::string name = absl::AsciiStrToLower(written);
    if (!function_names(context.get<const Registry>()).contains(name)) {
      throw Error("UNRESOLVED_ROUTINE", fmt::format("There is no function named `{}`.", name));
    }
    return strings({"function_desc"}, {{"Function: " + name}, {"Usage: N/A."}});
  };
}

}  // namespace graft::statements
