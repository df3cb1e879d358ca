#include "graft/session/tables/sources.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/ranges.h>

#include <utility>

#include "graft/files/file_format.h"
#include "graft/files/stored_relation.h"
#include "graft/session/secrets.h"
#include "graft/session/statistics/analyzed_tables.h"
#include "graft/session/statistics/saved_statistics.h"
#include "graft/session/tables/columns.h"
#include "graft/session/warehouse/definitions.h"

namespace graft::statements {
namespace {

std::shared_ptr<const Relation> open_relation(const StoredTable& table, Context& context) {
  const auto source = require_source(table.source.name, context.get<const Registry>());
  Schema schema = schema_of(table.columns);
  // Other programs write files too, and do not know of NOT NULL.
  for (Field& field : schema) field.nullable |= source->stores_files();
  const Settings settings = settings_for(table, context.get<const Settings>());
  Context of_table(&context);
  of_table.provide<const Settings>(settings);
  return source->open(with_secrets(table.source.options), schema, of_table);
}

bool has_same_name(const Field& one, const Field& other) {
  return absl::EqualsIgnoreCase(one.name, other.name);
}

// Those of the folders, which must agree with any that are declared.
Schema partition_keys(const StoredTable& table, const StoredRelation* files) {
  Schema declared = schema_of(table.columns);
  declared.erase(declared.begin(),
                 declared.end() - static_cast<ptrdiff_t>(table.partition_columns));
  const Schema* found = files ? files->partition_schema() : nullptr;
  if (!found) return declared;
  if (declared.empty() || std::ranges::equal(declared, *found, has_same_name)) return *found;
  std::vector<std::string> names;
  for (const Field& key : *found) names.push_back(key.name);
  throw Error("CONFLICTING_PARTITION_COLUMN_NAMES",
              fmt::format("The files in {} are partitioned by ({}), unlike the table.",
                          files->path(), fmt::join(names, ", ")));
}

bool has_columns(const Relation& relation, const Exprs& columns) {
  return std::ranges::equal(relation.schema(), schema_of(columns), [](auto& found, auto& field) {
    return has_same_name(found, field) && found.type == field.type;
  });
}

}  // namespace

std::string source_or_default(const Job& job, const std::string& name) {
  return absl::AsciiStrToLower(
      name.empty() ? job.settings().get("spark.sql.sources.default").value_or("parquet") : name);
}

std::shared_ptr<const DataSource> require_source(const std::string& name,
                                                 const Registry& registry) {
  if (auto source = registry.find<DataSource>(name)) return source;
  throw Error("DATA_SOURCE_NOT_FOUND",
              fmt::format("There is no data source `{}`; the sources are: {}.", name,
                          fmt::join(registry.names<DataSource>(), ", ")));
}

std::optional<std::string> place_read_by(const RelationRef& relation) {
  const Relation* rows = relation.relation.get();
  if (const auto* files = dynamic_cast<const StoredRelation*>(rows)) return place_of(files->path());
  const bool is_computed = relation.address && !relation.address->function.empty();
  if (is_computed || dynamic_cast<const MemoryTable*>(rows)) return std::nullopt;
  return place_of(std::nullopt);
}

std::string place_written_by(const DataSource& source, const Options& options) {
  return place_of(dynamic_cast<const FileFormat*>(&source) ? options.text("path") : std::nullopt);
}

TableStore::Found defined(const TableStore::Found& found, SessionState& session, Context& context) {
  if (found.table->unread == StoredTable::Unread::no) return found;
  return session.tables.fill_in(
      found, read_definition(*session.warehouse, found.key, found.table->is_view(), context));
}

TableStore::Found require_defined(const Job& job, const TableName& name) {
  return defined(require_table(name, job.session().tables), job.session(), job.context());
}

TableStore::Found opened(const TableStore::Found& found, SessionState& session, Context& context) {
  TableStore::Found known = defined(found, session, context);
  if (known.table->definition.relation || known.table->is_view()) return known;
  StoredTable table = *known.table;
  auto relation = open_relation(table, context);
  if (!table.columns.empty() && !has_columns(*relation, table.columns)) {
    throw Error("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_FIND_DATA",
                fmt::format("The data of `{}` no longer has the table's columns: it has {}.",
                            found.key.name, to_sql(DataType::structure(relation->schema()))));
  }
  if (session.warehouse && !found.key.is_temporary()) {
    auto statistics = read_statistics(*session.warehouse, found.key, relation->schema(), context);
    if (statistics) AnalyzedTables::in(context).put(relation, *std::move(statistics));
  }
  table.definition = entry_for(std::move(relation), table.columns);
  return session.tables.fill_in(known, std::move(table));
}

void open_new(const Job& job, StoredTable& table) {
  const auto relation = open_relation(table, job.context());
  const auto* files = dynamic_cast<const StoredRelation*>(relation.get());
  if (files || !table.columns.empty()) {
    const Schema keys = partition_keys(table, files);
    Exprs columns;
    const auto add = [&](const Field& field) {
      const auto declared = position_of(field.name, table.columns);
      columns.push_back(declared ? table.columns[*declared]
                                 : plain_column({field.name, field.type}));
    };
    for (const Field& field : relation->schema()) {
      const auto is_field = [&](const Field& key) { return has_same_name(key, field); };
      if (std::ranges::none_of(keys, is_field)) add(field);
    }
    std::ranges::for_each(keys, add);
    table.columns = std::move(columns);
    table.partition_columns = keys.size();
  }
  // Or else it is opened again, with its columns in their new order.
  if (table.columns.empty() || has_columns(*relation, table.columns)) {
    table.definition = entry_for(relation, table.columns);
  }
}

}  // namespace graft::statements
