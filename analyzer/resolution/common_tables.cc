// WITH: each definition is resolved once, where it stands, and copied to each use.

#include "graft/algebra/plans/common_tables.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "graft/algebra/plans/kept_tables.h"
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

// How many definitions there would be with a copy at each use.
double copies_in(const WithNode& with) {
  absl::flat_hash_map<std::string, double> sizes;
  const auto copies_read = [&](const Plan& plan) {
    double copies = 0;
    for (const auto& [name, uses] : mentions_in(plan)) {
      copies += sizes[name] * static_cast<double>(uses);
    }
    return copies;
  };
  for (const Plan& definition : with.definitions) {
    const double size = 1 + copies_read(definition);
    sizes[absl::AsciiStrToLower(definition.as(SubqueryAlias)->name.back())] = size;
  }
  return copies_read(with.body);
}

// Past this many, a definition is no longer copied to its uses. It is then computed whole, and may
// fail on rows or columns that no use wants, so copies are made for as long as they stay few.
int most_doublings(const WithNode& with) {
  constexpr double few_copies = 512;
  return copies_in(with) <= few_copies ? 8 : 4;
}

Plan resolve_with(const Ref<WithKind>& with, Context& context) {
  auto& resolver = context.get<Resolver>();
  auto& tables = resolver.common_tables;
  const absl::Cleanup leave = [&tables, outer = tables.size()] { tables.resize(outer); };
  auto mentions = mentions_in(with);
  absl::flat_hash_set<std::string> names;
  KeepNode kept;
  const int most = most_doublings(*with);
  for (const Plan& definition : with->definitions) {
    const std::string& name = definition.as(SubqueryAlias)->name.back();
    const std::string key = absl::AsciiStrToLower(name);
    if (!names.insert(key).second) {
      throw Error("DUPLICATED_CTE_NAMES", fmt::format("WITH defines `{}` twice.", name),
                  definition.origin());
    }
    const Override counting(resolver.doublings_read, 0);
    Plan plan = with->recursive ? resolve_recursive(Ref<SubqueryAliasKind>(definition), context)
                                : resolve_query(definition, context);
    int doublings = resolver.doublings_read;
    if (mentions[key] > 1 && mentions[key] - mentions_in(definition)[key] > 1 &&
        is_self_contained(plan)) {
      // Unnesting cannot see through a Keep, so none stands in a subquery.
      if (++doublings > most && resolver.scopes.empty()) {
        kept.ids.push_back(context.fresh_id());
        kept.definitions.push_back(plan);
        plan = copy_of(Kept(kept.ids.back(), output_of(plan)), context);
      } else {
        plan = Shared(context.fresh_id(), to_exprs(output_of(plan)), plan);
      }
    }
    tables.push_back({.name = name, .plan = std::move(plan), .doublings = doublings});
  }
  NamedPlan body = resolve(with->body, context);
  if (kept.ids.empty()) return body;
  return Named(body->names, Keep(kept.ids, kept.definitions, body->plan));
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
  int& doublings = context.get<Resolver>().doublings_read;
  doublings = std::max(doublings, table->doublings);
  if (!std::exchange(table->used, true)) return table->plan;
  if (deterministic(table->plan) || table->plan.is(Shared)) return copy_of(table->plan, context);
  throw unsupported("reading twice a WITH query that is both correlated and not deterministic");
}

Plan with_fresh_shared_ids(const Plan& plan, Context& context) {
  absl::flat_hash_map<uint32_t, uint32_t> fresh;
  for (const auto& use : collect(plan, Shared, Scope::enter_nested)) {
    fresh.try_emplace(use->id, context.fresh_id());
  }
  for (const auto& keep : collect(plan, Keep, Scope::enter_nested)) {
    for (const uint32_t id : keep->ids) fresh.try_emplace(id, context.fresh_id());
  }
  const auto renumber = GRAFT_CASES {
    GRAFT_CASE((use), use = Kept.where()) { return use.with(Kept.id = fresh.at(use->id)); };
    GRAFT_CASE((keep), keep = Keep.where()) {
      std::vector<uint32_t> ids = keep->ids;
      for (uint32_t& id : ids) id = fresh.at(id);
      return keep.with(Keep.ids = std::move(ids));
    };
    GRAFT_CASE((use), use = Shared.where()) { return use.with(Shared.id = fresh.at(use->id)); };
  };
  return plan.transform(renumber, Scope::enter_nested);
}

// ResolveCommonTables: makes the names of a WITH stand for their queries.
GRAFT_RULE_TO(ResolveCommonTables, Plan, .mandatory = true) {
  GRAFT_CASE((with), with = With.where()) { return resolve_with(with, context); };
}

}  // namespace graft::analyzer
