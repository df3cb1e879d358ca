// WITH: each definition is resolved once, where it stands, and copied to each use.

#include "graft/algebra/plans/common_tables.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "graft/algebra/plans/table_operators.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/resolution/relations.h"
#include "graft/analyzer/resolution/resolver.h"
#include "graft/analyzer/resolution/reuse.h"
#include "graft/analyzer/rules.h"

namespace graft::analyzer {
namespace {

// A UNION's last input is its step. Any other query stays as it is, and cannot read itself.
Plan with_recursive_union(const Plan& query, RecursiveUnionNode node) {
  if (const auto* limit = query.as(LevelLimit)) {
    node.max_levels = limit->levels;
    return with_recursive_union(limit->child, node);
  }
  if (const auto* with = query.as(With)) {
    return Ref<WithKind>(query).with(With.body = with_recursive_union(with->body, node));
  }
  if (!query.is(UnionAll) && !query.is(UnionDistinct)) return query;
  const Plans& inputs = query.as(SetOperation)->inputs;
  const Plans first(inputs.begin(), inputs.end() - 1);
  const Plan anchor =
      first.size() == 1 ? first[0] : Ref<SetOperationKind>(query).with(SetOperation.inputs = first);
  return RecursiveUnion(node.table, node.columns, query.is(UnionDistinct), node.max_levels, anchor,
                        inputs.back())
      .at(query.origin());
}

Plan resolve_recursive(const Ref<SubqueryAliasKind>& definition, Context& context) {
  auto& tables = context.get<Resolver>().common_tables;
  const Plan query = with_recursive_union(
      definition->child,
      {.table = tables.size(), .columns = definition->columns, .distinct = false});
  tables.push_back({definition->name.back()});
  Plan plan = resolve_query(definition.with(SubqueryAlias.child = query), context);
  tables.pop_back();
  return plan;
}

// How often each name stands for a table. Where another definition hides one, it counts too many.
absl::flat_hash_map<std::string, size_t> mentions_in(const Plan& plan) {
  absl::flat_hash_map<std::string, size_t> mentions;
  for (const auto& use : collect(plan, UnresolvedRelation, Scope::enter_nested)) {
    if (use->name.size() == 1) ++mentions[absl::AsciiStrToLower(use->name[0])];
  }
  return mentions;
}

Plan resolve_with(const Ref<WithKind>& with, Context& context) {
  auto& tables = context.get<Resolver>().common_tables;
  const absl::Cleanup leave = [&tables, outer = tables.size()] { tables.resize(outer); };
  auto mentions = mentions_in(with);
  absl::flat_hash_set<std::string> names;
  for (const Plan& definition : with->definitions) {
    const std::string& name = definition.as(SubqueryAlias)->name.back();
    const std::string key = absl::AsciiStrToLower(name);
    if (!names.insert(key).second) {
      throw Error("DUPLICATED_CTE_NAMES", fmt::format("WITH defines `{}` twice.", name),
                  definition.origin());
    }
    Plan plan = with->recursive ? resolve_recursive(Ref<SubqueryAliasKind>(definition), context)
                                : resolve_query(definition, context);
    if (mentions[key] > 1 && mentions[key] - mentions_in(definition)[key] > 1 &&
        is_self_contained(plan)) {
      plan = Shared(context.fresh_id(), to_exprs(output_of(plan)), plan);
    }
    tables.push_back({name, std::move(plan)});
  }
  return resolve(with->body, context);
}

}  // namespace

Plan read_common_table(const TableName& name, Context& context) {
  if (name.size() > 1) return {};
  auto& tables = context.get<Resolver>().common_tables;
  const auto table = std::find_if(tables.rbegin(), tables.rend(), [&](const CommonTable& known) {
    return absl::EqualsIgnoreCase(known.name, name[0]);
  });
  if (table == tables.rend()) return {};
  if (!table->plan) {
    throw Error("INVALID_RECURSIVE_CTE",
                fmt::format("{} can read itself only in the last input of a UNION ALL that is the "
                            "whole of its definition.",
                            quoted(name)));
  }
  if (!std::exchange(table->used, true)) return table->plan;
  if (deterministic(table->plan) || table->plan.is(Shared)) return copy_of(table->plan, context);
  throw unsupported("reading twice a WITH query that is both correlated and not deterministic");
}

Plan with_fresh_shared_ids(const Plan& plan, Context& context) {
  absl::flat_hash_map<uint32_t, uint32_t> fresh;
  for (const auto& use : collect(plan, Shared, Scope::enter_nested)) {
    fresh.try_emplace(use->id, context.fresh_id());
  }
  const auto renumber = GRAFT_CASES {
    GRAFT_CASE((use), use = Shared.where()) { return use.with(Shared.id = fresh.at(use->id)); };
  };
  return plan.transform(renumber, Scope::enter_nested);
}

GRAFT_RULE_TO(ResolveCommonTables, Plan, .mandatory = true) {
  GRAFT_CASE((with), with = With.where()) { return resolve_with(with, context); };
}

}  // namespace graft::analyzer
