// CREATE and DROP, of tables and views.

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

#include <utility>

#include "graft/algebra/plans/unresolved.h"
#include "graft/session/statements/statements.h"

namespace graft::statements {
namespace {

// Gives a name the definition that `define` makes, unless the name is to keep the one it has.
Result create(const Job& job, const TableName& name, Space space, IfExists if_exists,
              absl::FunctionRef<CatalogEntry(const TableKey&)> define) {
  TableStore& tables = job.session().tables;
  const TableKey key = key_for(name, space);
  const auto lock = tables.lock_for_change();
  const auto existing = tables.at(key);
  if (existing && if_exists == IfExists::keep) return {};
  if (existing && if_exists == IfExists::fail) throw already_exists(name, space);
  CatalogEntry definition = define(key);
  // Or else CREATE OR REPLACE VIEW would throw a table's rows away.
  if (existing && space == Space::schema && existing->definition.relation && definition.view) {
    throw Error("EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE",
                fmt::format("{} is a table, which a view cannot replace.", quoted_name(name)));
  }
  tables.put(key, {std::move(definition)});
  return {};
}

// Refuses to find a view inside its own definition. It looks past caches, which hide what a view
// reads.
class WithoutView : public Catalog {
 public:
  WithoutView(const TableStore& tables, TableKey view) : tables_(tables), view_(std::move(view)) {}

  std::optional<CatalogEntry> find(const TableName& name) const override {
    const auto found = tables_.find(name);
    if (!found) return std::nullopt;
    if (found->key == view_) {
      throw Error("RECURSIVE_VIEW", fmt::format("The view `{}` would read itself.", view_.name));
    }
    return found->table->definition;
  }
  std::vector<std::string> names() const override { return tables_.names(); }

 private:
  const TableStore& tables_;
  TableKey view_;
};

// So that a view goes on reading a table that a temporary view hides later, or that it hides
// itself.
Plan qualify_tables(const Plan& query, const TableStore& tables) {
  TableNames local;
  for (const auto& with : collect(query, With, Scope::enter_nested)) {
    for (const Plan& definition : with->definitions) {
      local.insert(absl::AsciiStrToLower(definition.as(SubqueryAlias)->name.back()));
    }
  }
  const auto is_table = [&](const TableName& name) {
    const auto found = tables.find(name);
    return found && found->key.space == Space::schema && !local.contains(found->key.name);
  };
  return query.transform(
      GRAFT_CASES {
        GRAFT_CASE((name), UnresolvedRelation(name), when(name.size() == 1 && is_table(name))) {
          return UnresolvedRelation(TableName{"spark_catalog", "default", name[0]});
        };
      },
      Scope::enter_nested);
}

std::shared_ptr<const DataSource> require_source(const std::string& name,
                                                 const Registry& registry) {
  if (auto source = registry.find<DataSource>(name)) return source;
  throw Error("DATA_SOURCE_NOT_FOUND",
              fmt::format("There is no data source `{}`; the sources are: {}.", name,
                          fmt::join(registry.names<DataSource>(), ", ")));
}

}  // namespace

Error already_exists(const TableName& name, Space space) {
  return {space == Space::temporary ? "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS"
                                    : "TABLE_OR_VIEW_ALREADY_EXISTS",
          fmt::format("A table or view {} exists already.", quoted_name(name))};
}

CatalogEntry define_view(const Job& job, const TableKey& key, const Plan& query) {
  const WithoutView catalog(job.session().tables, key);
  Context context(&job.context());
  context.provide<const Catalog>(catalog);
  const auto analysis = job.session().registry.require_phase(phases::analysis);
  require_distinct_names(to_schema(output_of(Plan(analysis->run(query, context)))));
  return {.view = qualify_tables(query, job.session().tables)};
}

GRAFT_RULE_TO(RunCreate, Outcome, .mandatory = true) {
  GRAFT_CASE((name, query, temporary, if_exists), CreateView(name, query, temporary, if_exists)) {
    const Job& job = context.get<Job>();
    return create(job, name, temporary ? Space::temporary : Space::schema, if_exists,
                  [&](const TableKey& key) { return define_view(job, key, query); });
  };
  GRAFT_CASE((view), view = CreateSourceView.where()) {
    const Space space = view->temporary ? Space::temporary : Space::schema;
    return create(context.get<Job>(), view->name, space, view->if_exists, [&](auto&) {
      require_distinct_names(view->schema);
      const auto source = require_source(view->source, context.get<const Registry>());
      return CatalogEntry{source->open(view->options, view->schema, context)};
    });
  };
  GRAFT_CASE((name, schema, if_exists), CreateTable(name, schema, Plan(), if_exists)) {
    return create(context.get<Job>(), name, Space::schema, if_exists, [&](auto&) {
      require_distinct_names(schema);
      return CatalogEntry{MemoryTable::empty(schema)};
    });
  };
  GRAFT_CASE((name, plan, if_exists), CreateTable(name, _, plan, if_exists)) {
    return create(context.get<Job>(), name, Space::schema, if_exists, [&](auto&) {
      QueryPlans query(context.get<Job>(), plan);
      Schema schema = query.schema();
      require_distinct_names(schema);
      for (Field& field : schema) field.nullable = true;
      return CatalogEntry{materialize(query, std::move(schema))};
    });
  };
}

// As in Spark, either DROP takes a temporary view.
GRAFT_RULE_TO(RunDrop, Outcome, .mandatory = true) {
  GRAFT_CASE((name, view, if_exists), Drop(name, view, if_exists)) {
    TableStore& tables = context.get<Job>().session().tables;
    const auto lock = tables.lock_for_change();
    if (if_exists && !tables.find(name)) return Result{};
    const auto [key, table] = require_table(name, tables);
    if (key.space == Space::schema && view != static_cast<bool>(table->definition.view)) {
      throw Error("WRONG_COMMAND_FOR_OBJECT_TYPE",
                  fmt::format("{} is a {}: use DROP {}.", quoted_name(name),
                              view ? "table" : "view", view ? "TABLE" : "VIEW"));
    }
    tables.erase(key);
    return Result{};
  };
}

}  // namespace graft::statements
