#include <absl/strings/ascii.h>

#include "graft/algebra/plans/catalog_statements.h"
#include "graft/session/tables/catalog_change.h"

namespace graft::statements {
namespace {

void check_new_name(const std::string& name) {
  const auto is_word_part = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  if (name.empty() || !std::ranges::all_of(name, is_word_part) || name == global_database) {
    throw Error("INVALID_SCHEMA_OR_RELATION_NAME",
                fmt::format("A database cannot be named `{}`: its name has only letters, digits "
                            "and `_`, and is not `{}`.",
                            name, global_database));
  }
}

void require_droppable(const TableStore& tables, const std::string& database, bool cascade) {
  if (database == "default") {
    throw Error("UNSUPPORTED_FEATURE.DROP_DATABASE", "The database `default` cannot be dropped.");
  }
  for (const auto& [key, table] : tables.all()) {
    if (key.database != database || cascade) continue;
    throw Error("SCHEMA_NOT_EMPTY",
                fmt::format("The database `{}` still has `{}`; CASCADE drops its tables too.",
                            database, key.name));
  }
}

}  // namespace

// RunDatabase: creates, drops or switches to a database.
GRAFT_RULE_TO(RunDatabase, Outcome, .mandatory = true) {
  GRAFT_CASE((name, comment, if_exists), CreateDatabase(name, comment, if_exists)) {
    TableStore& tables = context.get<Job>().session().tables;
    const std::string database = TableStore::database_key(name);
    check_new_name(database);
    CatalogChange change(context.get<Job>(), Space::schema);
    if (!tables.databases().contains(database)) {
      change.add_database(database, comment);
    } else if (if_exists == IfExists::fail) {
      throw Error("SCHEMA_ALREADY_EXISTS",
                  fmt::format("The database `{}` exists already.", database));
    }
    return Result{};
  };
  GRAFT_CASE((name, if_exists, cascade), DropDatabase(name, if_exists, cascade)) {
    TableStore& tables = context.get<Job>().session().tables;
    CatalogChange change(context.get<Job>(), Space::schema);
    if (if_exists && !tables.databases().contains(TableStore::database_key(name))) return Result{};
    const std::string database = tables.require_database(name);
    require_droppable(tables, database, cascade);
    change.drop_database(database);
    return Result{};
  };
  GRAFT_CASE((name), UseDatabase(name)) {
    TableStore& tables = context.get<Job>().session().tables;
    const auto lock = tables.lock_for_change();
    if (TableStore::database_key(name) != session_catalog) {
      tables.use(tables.require_database(name));
    }
    return Result{};
  };
}

}  // namespace graft::statements
