#include "graft/analyzer/resolution/fragments.h"

#include "graft/algebra/interfaces/source.h"
#include "graft/algebra/plans/stand_in.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/resolution/relations.h"
#include "graft/analyzer/resolution/reuse.h"

namespace graft::analyzer {
namespace {

// A temporary view's name may since have been given to something else, such as a query over it.
bool is_lasting(const TableName& name) { return name.size() > 2; }

bool still_has(const Relation& now, const ScanNode& scan) {
  const Schema& before = scan.relation->schema();
  return std::ranges::all_of(scan.ordinals, [&](uint32_t i) {
    return i < now.schema().size() && now.schema()[i].name == before[i].name &&
           now.schema()[i].type == before[i].type &&
           (before[i].nullable || !now.schema()[i].nullable);
  });
}

Plan with_current_tables(const Plan& plan) {
  return plan.transform(
      GRAFT_CASES {
        GRAFT_CASE((scan), scan = Scan.where(),
                   when(scan->relation.address && is_lasting(scan->relation.address->table))) {
          RelationRef table = scan->relation;
          const auto entry = context.get<const Catalog>().find(table.address->table);
          if (entry && entry->relation == table.relation) return {};
          if (entry && entry->view && dynamic_cast<const StandIn*>(table.relation.get())) return {};
          if (!entry || entry->view || !still_has(*entry->relation, *scan)) {
            throw Error(
                entry ? "INCOMPATIBLE_TABLE_CHANGE_AFTER_ANALYSIS" : "TABLE_OR_VIEW_NOT_FOUND",
                fmt::format("The table {} has {} since the DataFrame was made.",
                            quoted(table.address->table),
                            entry ? "been replaced" : "been dropped"));
          }
          table.relation = entry->relation;
          return scan.with(Scan.relation = std::move(table));
        };
      },
      Scope::enter_nested);
}

NamedPlan named(const Fragment& fragment, const Plan& plan) {
  absl::flat_hash_map<ColumnId, AttributeRef> copies;
  for (size_t i = 0; plan.node() != fragment.plan.node() && i < output_of(plan).size(); ++i) {
    copies.emplace(output_of(fragment.plan)[i]->id, output_of(plan)[i]);
  }
  Names names;
  for (const auto& [attribute, table, hidden] : fragment.columns) {
    const auto copy = copies.find(attribute->id);
    names.add({attribute->name, copy == copies.end() ? attribute : copy->second, table, hidden});
  }
  return analyzer::named(std::move(names), plan);
}

}  // namespace

Fragment to_fragment(const NamedPlan& resolved) {
  Fragment fragment{resolved->plan};
  fragment.columns.reserve(resolved->names->columns().size());
  for (const NamedColumn& column : resolved->names->columns()) {
    fragment.columns.push_back({AttributeRef(column.value), column.table, column.hidden});
  }
  return fragment;
}

// ResolveFragments: takes in the part of a DataFrame that is resolved already.
GRAFT_RULE_TO(ResolveFragments, Plan, .mandatory = true) {
  GRAFT_CASE((fragment), FragmentUse(fragment, true)) { return named(*fragment, fragment->plan); };
  GRAFT_CASE((fragment), FragmentUse(fragment, false)) {
    const Plan copy = with_fresh_shared_ids(copy_of(fragment->plan, context), context);
    return named(*fragment, with_current_tables(copy));
  };
}

}  // namespace graft::analyzer
