#include "graft/session/statements/sources.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/ranges.h>

#include <utility>

#include "graft/session/secrets.h"
#include "graft/session/statements/columns.h"
#include "graft/session/warehouse/definitions.h"

namespace graft::statements {
namespace {

std::shared_ptr<const Relation> open_relation(const StoredTable& table, Context& context) {
  const auto source = require_source(table.source.name, context.get<const Registry>());
  Schema schema = schema_of(table.columns);
  // Other programs write files too, and do not know of NOT NULL.
  for (Field& field : schema) field.nullable |= source->stores_files();
  return source->open(with_secrets(table.source.options), schema, context);
}

bool has_columns(const Relation& relation, const Exprs& columns) {
  return std::ranges::equal(relation.schema(), schema_of(columns), [](auto& found, auto& field) {
    return absl::EqualsIgnoreCase(found.name, field.name) && found.type == field.type;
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

std::string place_of(const DataSource& source, const Options& options) {
  return graft::place_of(source.stores_files() ? options.text("path") : std::nullopt);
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
  table.definition = entry_for(std::move(relation), table.columns);
  table.place =
      place_of(*require_source(table.source.name, session.registry), table.source.options);
  return session.tables.fill_in(known, std::move(table));
}

void open_new(const Job& job, StoredTable& table) {
  const auto source = require_source(table.source.name, job.session().registry);
  auto relation = open_relation(table, job.context());
  if (source->stores_files() || !table.columns.empty()) {
    // The files' partition columns come last, wherever they were declared.
    Exprs columns;
    for (const Field& field : relation->schema()) {
      const auto declared = position_of(field.name, table.columns);
      columns.push_back(declared ? table.columns[*declared]
                                 : plain_column({field.name, field.type}));
    }
    table.columns = std::move(columns);
  }
  table.definition = entry_for(std::move(relation), table.columns);
  table.place = place_of(*source, table.source.options);
}

GRAFT_RULE_TO(RunRefresh, Outcome, .mandatory = true) {
  GRAFT_CASE((name), RefreshTable(name)) {
    TableStore& tables = context.get<Job>().session().tables;
    const auto lock = tables.lock_for_change();
    const auto [key, found] = require_table(name, tables);
    StoredTable table = *found;
    table.cache = {};
    table.cache_reads = {};
    if (table.source.home != Home::memory && !table.source.name.empty()) table.definition = {};
    tables.put(key, std::move(table));
    return Result{};
  };
  GRAFT_CASE((path), RefreshPath(path)) {
    context.get<Job>().session().tables.drop_caches_at(graft::place_of(path));
    return Result{};
  };
}

}  // namespace graft::statements
