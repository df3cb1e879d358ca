// What a view keeps of its query.

#include <absl/strings/ascii.h>

#include <utility>

#include "graft/algebra/plans/unresolved.h"
#include "graft/session/statements/statements.h"

namespace graft::statements {

// Stands for the name of a WITH query while the other names are being qualified.
GRAFT_NODE(LocalName, Plan, (TableName, name));
inline GRAFT_BEHAVIOUR(LocalName) { facts.resolved = false; }

namespace {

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
    CatalogEntry entry = found->table->definition;
    entry.full_name = found->key.full_name();
    return entry;
  }
  std::vector<std::string> names() const override { return tables_.names(); }

 private:
  const TableStore& tables_;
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
Plan qualify_tables(const Plan& query, const TableStore& tables) {
  const Plan marked = query.transform(
      GRAFT_CASES {
        GRAFT_CASE((with), with = With.where()) { return with_local_names(*with); };
      },
      Scope::enter_nested);
  return marked.transform(
      GRAFT_CASES {
        GRAFT_CASE((name), UnresolvedRelation(name), when(name.size() == 1)) {
          const auto found = tables.find(name);
          return found ? UnresolvedRelation(found->key.full_name()) : Plan();
        };
        GRAFT_CASE((name), LocalName(name)) { return UnresolvedRelation(name); };
      },
      Scope::enter_nested);
}

}  // namespace

CatalogEntry define_view(const Job& job, const TableKey& key, const Plan& query) {
  const WithoutView catalog(job.session().tables, key);
  Context context(&job.context());
  context.provide<const Catalog>(catalog);
  const auto analysis = job.session().registry.require_phase(phases::analysis);
  require_distinct_names(to_schema(output_of(Plan(analysis->run(query, context)))));
  return {.view = qualify_tables(query, job.session().tables)};
}

}  // namespace graft::statements
