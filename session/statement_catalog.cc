#include "graft/session/statement_catalog.h"

namespace graft {

std::optional<CatalogEntry> StatementCatalog::find(const TableName& name) const {
  const auto [seen, is_new] = seen_.try_emplace(name);
  if (is_new) seen->second = store_.find(name, database_);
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

}  // namespace graft
