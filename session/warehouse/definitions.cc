#include "graft/session/warehouse/definitions.h"

#include <utility>

#include "graft/algebra/data/text.h"
#include "graft/session/secrets.h"
#include "graft/session/tables/columns.h"
#include "graft/session/tables/table_text.h"

namespace graft::statements {
namespace {

constexpr auto time_zone_key = "spark.sql.session.timeZone";

// Its name is that of its folder, so that RENAME is one step.
const TableName own_name = {"this"};

StoredTable table_from(const CreateTableNode& create, const std::string& time_zone) {
  const Exprs& columns = create.columns;
  const size_t count = create.partitioning.size();
  for (size_t i = 0; i < count; ++i) {
    if (position_of(create.partitioning[i], columns) != columns.size() - count + i) {
      throw Error("PARSE_SYNTAX_ERROR", "The partition columns are not the last.");
    }
  }
  return {.columns = columns,
          .partition_columns = count,
          .source = {Home::external, create.source, create.options},
          .comment = create.comment,
          .time_zone = time_zone};
}

StoredTable parse_script(std::string_view script, Context& outer) {
  Settings settings = outer.get<const Settings>();
  const WithoutVariables values(outer.get<const SessionValues>());
  const Parameters none;
  Context context(&outer);
  context.provide<const Settings>(settings);
  context.provide<const SessionValues>(values);
  context.provide<const Parameters>(none);

  const auto parser = sql_parser(context.get<const Registry>());
  std::string database = "default";
  std::string time_zone;
  while (const auto length = parser->statement_length(script)) {
    const Statement statement = parser->statement(script.substr(0, *length), context);
    script.remove_prefix(*length);
    if (const auto* table = statement.as(CreateTable)) return table_from(*table, time_zone);
    if (const auto* view = statement.as(CreateView)) return restore_view(view->query, database);
    if (const auto* use = statement.as(UseDatabase)) {
      database = use->name.back();
    } else if (const auto* set = statement.as(SetSetting); set && set->key == time_zone_key) {
      time_zone = set->value.value_or("");
      settings.set(time_zone_key, time_zone);
    } else {
      break;
    }
  }
  throw Error("PARSE_SYNTAX_ERROR", "Expected a whole CREATE TABLE or CREATE VIEW.");
}

void refuse_secrets(const Options& options) {
  for (const auto& [key, value] : options) {
    if (!is_secret(key, value)) continue;
    throw Error("INVALID_OPTIONS.SECRET_IN_WAREHOUSE",
                fmt::format("The option `{}` holds a secret, which a warehouse does not store. Put "
                            "it in an environment variable and write '${{env:NAME}}' as the value "
                            "of `password` or `url`, or use a temporary view.",
                            key));
  }
}

}  // namespace

Error outlives(std::string_view what, const TableName& name) {
  return {"INVALID_TEMP_OBJ_REFERENCE",
          fmt::format("What a warehouse keeps cannot read {} {}, which ends with the session.",
                      what, quoted_name(name))};
}

Settings settings_for(const StoredTable& table, Settings session) {
  if (!table.time_zone.empty()) session.set(time_zone_key, table.time_zone);
  return session;
}

std::string saved_text(const Job& job, const StoredTable& table) {
  refuse_secrets(table.source.options);
  std::string text;
  const auto zone = settings_for(table, job.settings()).get(time_zone_key);
  if (zone && parse_time_zone(*zone)) {
    text += fmt::format("SET TIME ZONE {};\n", string_text(*zone));
  }
  if (table.is_view()) {
    text += fmt::format("USE {};\n", name_text(table.view_text.database, Quoting::always));
  }
  text += create_statement(own_name, table, Quoting::always) + ";\n";
  try {
    parse_script(text, job.context());
  } catch (const Error& error) {
    throw Error(error.error_class(),
                fmt::format("The warehouse cannot keep this, as its SQL does not stand alone: {}",
                            error.what()));
  }
  return text;
}

StoredTable read_definition(const Warehouse& warehouse, const TableKey& key, bool view,
                            Context& context) {
  const auto text = warehouse.definition(key, view);
  StoredTable table;
  try {
    if (!text) throw Error("PATH_NOT_FOUND", "The file is missing.");
    table = parse_script(*text, context);
  } catch (const Error& error) {
    throw Error("INVALID_WAREHOUSE.DEFINITION",
                fmt::format("Cannot read the definition of `{}` in {}: {}", key.name,
                            warehouse.definition_file(key, view).string(), error.what()));
  }
  table.saved_text = *text;
  if (Plan& query = table.definition.view; !table.view_text.columns.empty()) {
    query = Ref<SubqueryAliasKind>(query).with(SubqueryAlias.name = TableName{key.name});
  }
  // Without its plugin there is no telling, and the table cannot be opened either.
  const auto source = context.get<const Registry>().find<DataSource>(table.source.name);
  if (source && source->stores_files() && !table.source.options.contains("path")) {
    table.source.home = Home::warehouse;
    table.source.options["path"] = warehouse.data(key);
  }
  return table;
}

}  // namespace graft::statements
