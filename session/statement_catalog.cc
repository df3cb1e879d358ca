#include "graft/session/statement_catalog.h"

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
  CatalogEntry entry = table->cache.relation ? table->cache : table->definition;
  entry.full_name = key.full_name();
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
    if (!found) continue;
    names.insert(found->key.name);
    names.insert(found->table->cache_reads.begin(), found->table->cache_reads.end());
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
