#include "graft/session/statement_catalog.h"

#include <algorithm>
#include <functional>

#include "graft/session/cache/cached_plan.h"
#include "graft/session/cache/matching.h"
#include "graft/session/tables/sources.h"

namespace graft {

StatementCatalog::StatementCatalog(SessionState& session, Context& context)
    : session_(session),
      context_(context),
      database_(session.tables.current_database()),
      variables_(session.current_variables()) {}

std::vector<std::string> StatementCatalog::names() const { return session_.tables.names(); }

std::optional<CatalogEntry> StatementCatalog::find(const TableName& name) const {
  auto seen = seen_.find(name);
  if (seen == seen_.end()) {
    auto found = session_.tables.find(name, database_);
    if (found) found = statements::opened(*found, session_, context_);
    seen = seen_.emplace(name, std::move(found)).first;
  }
  if (!seen->second) return std::nullopt;
  const auto& [key, table] = *seen->second;
  CatalogEntry entry = entry_of(*table);
  entry.full_name = key.full_name();
  return entry;
}

CatalogEntry StatementCatalog::entry_of(const StoredTable& table) const {
  const cache::Caches& caches = session_.tables.caches();
  if (!table.cache || table.cache->is_dropped()) {
    CatalogEntry entry = table.definition;
    if (entry.view) entry.view = cache::with_cached_frames(entry.view, caches);
    return entry;
  }
  CatalogEntry entry{table.cache};
  const auto& lengths = table.cache->definition().padded_lengths;
  if (std::ranges::any_of(lengths, std::identity())) entry.padded_lengths = lengths;
  // This saves rewriting the plan, but would hide a cached query over the table.
  if (!keeps_caches_unread_ && !caches.list()->has_queries) {
    if (auto rows = table.cache->rows(); rows && rows->is_usable())
      entry.relation = std::move(rows);
  }
  return entry;
}

std::optional<Value> StatementCatalog::variable(const NameParts& name) const {
  const auto key = variable_key(name);
  const auto found = key ? variables_->find(*key) : variables_->end();
  if (found == variables_->end()) return std::nullopt;
  values_read_.insert(found->first);
  return found->second.value;
}

std::string StatementCatalog::current_database() const {
  values_read_.insert(TableStore::current_database_name);
  return database_;
}

TableNames StatementCatalog::reads() const {
  TableNames names = values_read_;
  for (const auto& [name, found] : seen_) {
    if (found) names.insert(found->key.name);
  }
  return names;
}

void StatementCatalog::require_unchanged() const {
  for (const auto& [name, found] : seen_) {
    if (!found || found->table->source.home != Home::warehouse) continue;
    if (session_.warehouse->definition(found->key, false) == found->table->saved_text) continue;
    throw Error(
        "CONCURRENT_QUERY",
        fmt::format("{} was replaced while the query ran; run it again.", quoted_name(name)));
  }
}

}  // namespace graft
