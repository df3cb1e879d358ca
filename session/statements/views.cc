// What a view keeps of its query.

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

#include <utility>

#include "graft/algebra/plans/catalog_statements.h"
#include "graft/session/tables/catalog_change.h"
#include "graft/session/tables/sources.h"
#include "graft/session/tables/table_text.h"
#include "graft/session/warehouse/definitions.h"

namespace graft::statements {

// Stands for the name of a WITH query while the other names are being qualified.
GRAFT_NODE(LocalName, Plan, (TableName, name));
inline GRAFT_BEHAVIOUR(LocalName) { facts.resolved = false; }

namespace {

// Refuses to find a view inside its own definition. It looks past caches, which hide what a view
// reads.
class WithoutView : public Catalog {
 public:
  WithoutView(const Job& job, TableKey view) : job_(job), view_(std::move(view)) {}

  std::optional<CatalogEntry> find(const TableName& name) const override {
    const auto found = job_.session().tables.find(name);
    if (!found) return std::nullopt;
    if (found->key == view_) {
      throw Error("RECURSIVE_VIEW", fmt::format("The view `{}` would read itself.", view_.name));
    }
    if (is_durable(job_, view_) && found->key.is_temporary()) {
      throw outlives("the temporary view", name);
    }
    CatalogEntry entry = opened(*found, job_.session(), job_.context()).table->definition;
    entry.full_name = found->key.full_name();
    return entry;
  }
  std::vector<std::string> names() const override { return job_.catalog().names(); }

 private:
  const Job& job_;
  TableKey view_;
};

Plan with_local_names(const Plan& plan, const TableNames& local) {
  return plan.transform(
      GRAFT_CASES {
        GRAFT_CASE((name), UnresolvedRelation(name),
                   when(name.size() == 1 && local.contains(absl::AsciiStrToLower(name[0])))) {
          return LocalName(name);
        };
      },
      Scope::enter_nested);
}

Plan with_local_names(const WithNode& with) {
  TableNames local;
  Plans definitions;
  for (const Plan& definition : with.definitions) {
    const std::string name = absl::AsciiStrToLower(definition.as(SubqueryAlias)->name.back());
    if (with.recursive) local.insert(name);
    definitions.push_back(with_local_names(definition, local));
    local.insert(name);
  }
  return With(with.recursive, std::move(definitions), with_local_names(with.body, local));
}

// So that a view goes on reading its tables after USE, or when a temporary view hides one.
Plan qualify_tables(const Plan& query, absl::FunctionRef<TableName(const TableName&)> full_name) {
  const Plan marked = query.transform(
      GRAFT_CASES {
        GRAFT_CASE((with), with = With.where()) { return with_local_names(*with); };
      },
      Scope::enter_nested);
  return marked.transform(
      GRAFT_CASES {
        GRAFT_CASE((name), UnresolvedRelation(name), when(name.size() == 1)) {
          return UnresolvedRelation(full_name(name));
        };
        GRAFT_CASE((name), LocalName(name)) { return UnresolvedRelation(name); };
      },
      Scope::enter_nested);
}

StoredTable view_of(const Plan& query, const std::string& database,
                    absl::FunctionRef<TableName(const TableName&)> full_name) {
  const auto* written = query.as(WrittenView);
  StoredTable view{{.view = qualify_tables(written ? written->query : query, full_name)}};
  if (written) {
    view.comment = written->comment;
    view.view_text = {written->columns_text, written->query_text, database};
  }
  return view;
}

// As in Spark, `*` stays the columns that it is now, by name. Otherwise a table that gained or
// reordered its columns would break the view, or swap those that the view renames.
Plan with_pinned_columns(const Ref<WrittenViewKind>& view, bool pins_text,
                         absl::FunctionRef<Plan(const Plan&)> analyze) {
  const bool renames = !view->columns_text.empty();
  const Plan query = renames ? view->query.as(SubqueryAlias)->child : view->query;
  if (!query.is(UnresolvedRelation) && collect(query, Star).empty()) return view;
  const Plan analyzed = analyze(query);
  Exprs columns;
  std::vector<std::string> texts;
  absl::flat_hash_set<std::string> seen;
  for (const AttributeRef& column : output_of(analyzed)) {
    if (!seen.insert(absl::AsciiStrToLower(column->name)).second) return view;
    columns.push_back(UnresolvedColumn(NameParts{column->name}));
    texts.push_back(name_text(column->name, Quoting::always));
  }
  if (columns.empty()) return view;
  Plan pinned = Select(false, std::move(columns), {}, Expr(), {}, query);
  if (renames) pinned = Ref<SubqueryAliasKind>(view->query).with(SubqueryAlias.child = pinned);
  const std::string text =
      pins_text ? fmt::format("SELECT {} FROM ({})", fmt::join(texts, ", "), view->query_text)
                : view->query_text;
  return view.with(WrittenView.query = pinned, WrittenView.query_text = text);
}

}  // namespace

StoredTable define_view(const Job& job, const TableKey& key, const Plan& query) {
  const TableStore& tables = job.session().tables;
  const WithoutView catalog(job, key);
  const WithoutVariables values(job.catalog());
  Context context(&job.context());
  context.provide<const Catalog>(catalog);
  if (is_durable(job, key)) context.provide<const SessionValues>(values);
  const auto analysis = job.session().registry.require_phase(phases::analysis);
  const auto analyze = [&](const Plan& plan) { return Plan(analysis->run(plan, context)); };
  const auto* written = query.as(WrittenView);
  require_distinct_names(to_schema(output_of(analyze(written ? written->query : query))));
  const Plan pinned =
      written ? with_pinned_columns(Ref<WrittenViewKind>(query), is_durable(job, key), analyze)
              : query;
  return view_of(pinned, tables.current_database(), [&](const TableName& name) {
    const auto found = tables.find(name);
    return found ? found->key.full_name() : name;
  });
}

StoredTable restore_view(const Plan& written, const std::string& database) {
  return view_of(written, database, [&](const TableName& name) {
    return TableName{session_catalog, database, name[0]};
  });
}

}  // namespace graft::statements
