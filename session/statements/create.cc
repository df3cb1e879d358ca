// CREATE, ALTER and DROP, of tables and views.

#include <absl/strings/ascii.h>

#include <utility>

#include "graft/session/tables/catalog_change.h"
#include "graft/session/tables/new_table.h"
#include "graft/session/tables/sources.h"

namespace graft::statements {
namespace {

// Gives a name the definition that `define` makes, unless the name is to keep the one it has.
Result create(const Job& job, const TableName& name, Space space, IfExists if_exists,
              absl::FunctionRef<StoredTable(const TableKey&)> define) {
  const TableStore& tables = job.session().tables;
  CatalogChange change(job, space);
  const TableKey key = tables.key_for(name, space);
  const auto existing = tables.at(key);
  if (existing && if_exists == IfExists::keep) return {};
  if (existing && if_exists == IfExists::fail) throw already_exists(name, key);
  if (is_durable(job, key)) Warehouse::check_name(key.name);
  StoredTable table = define(key);
  // Or else CREATE OR REPLACE VIEW would throw a table's rows away.
  if (existing && space == Space::schema && !existing->is_view() && table.is_view()) {
    throw Error("EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE",
                fmt::format("{} is a table, which a view cannot replace.", quoted_name(name)));
  }
  change.put(key, std::move(table));
  return {};
}

// As in Spark, either word takes a temporary view.
void require_kind(const TableStore::Found& found, bool view, std::string_view verb,
                  const char* error_class) {
  if (found.key.is_temporary() || view == found.table->is_view()) return;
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

}  // namespace

Error already_exists(const TableName& name, const TableKey& key) {
  return {key.is_temporary() ? "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS" : "TABLE_OR_VIEW_ALREADY_EXISTS",
          fmt::format("A table or view {} exists already.", quoted_name(name))};
}

// RunCreate: creates a table or a view.
GRAFT_RULE_TO(RunCreate, Outcome, .mandatory = true) {
  GRAFT_CASE((name, query, temporary, if_exists), CreateView(name, query, temporary, if_exists)) {
    const Job& job = context.get<Job>();
    return create(job, name, temporary ? Space::temporary : Space::schema, if_exists,
                  [&](const TableKey& key) { return define_view(job, key, query); });
  };
  GRAFT_CASE((view), view = CreateSourceView.where()) {
    const Job& job = context.get<Job>();
    return create(job, view->name, view->temporary ? Space::temporary : Space::schema,
                  view->if_exists, [&](auto&) { return new_source_view(job, *view); });
  };
  GRAFT_CASE((table), table = CreateTable.where()) {
    const Job& job = context.get<Job>();
    return create(job, table->name, Space::schema, table->if_exists,
                  [&](auto&) { return new_table(job, *table); });
  };
  GRAFT_CASE((like), like = CreateTableLike.where()) {
    const Job& job = context.get<Job>();
    return create(job, like->name, Space::schema, like->if_exists,
                  [&](auto&) { return new_table_like(job, *like); });
  };
}

// RunAlter: renames a table or a view, or gives a view another query.
GRAFT_RULE_TO(RunAlter, Outcome, .mandatory = true) {
  GRAFT_CASE((name, new_name, view), Rename(name, new_name, view)) {
    const TableStore& tables = context.get<Job>().session().tables;
    CatalogChange change(context.get<Job>(), name);
    const TableKey key = require_alterable(name, view, tables).key;
    const TableKey renamed{key.database, absl::AsciiStrToLower(new_name.back())};
    if (new_name.size() > 1 &&
        TableStore::database_key({new_name.begin(), new_name.end() - 1}) != key.database) {
      throw Error("UNSUPPORTED_FEATURE.TABLE_OPERATION",
                  fmt::format("RENAME cannot move {} to another database.", quoted_name(name)));
    }
    if (tables.at(renamed)) throw already_exists(new_name, renamed);
    change.rename(key, renamed);
    return Result{};
  };
  GRAFT_CASE((name, query), AlterView(name, query)) {
    const Job& job = context.get<Job>();
    CatalogChange change(job, name);
    const auto [key, old] =
        defined(require_alterable(name, true, job.session().tables), job.session(), job.context());
    StoredTable view = define_view(job, key, query);
    view.comment = old->comment;
    change.put(key, std::move(view));
    return Result{};
  };
}

// RunDrop: drops a table or a view.
GRAFT_RULE_TO(RunDrop, Outcome, .mandatory = true) {
  GRAFT_CASE((name, view, if_exists), Drop(name, view, if_exists)) {
    const TableStore& tables = context.get<Job>().session().tables;
    CatalogChange change(context.get<Job>(), name);
    if (if_exists && !tables.find(name)) return Result{};
    const TableStore::Found found = require_table(name, tables);
    require_kind(found, view, "DROP", "WRONG_COMMAND_FOR_OBJECT_TYPE");
    change.drop(found.key);
    return Result{};
  };
}

}  // namespace graft::statements
