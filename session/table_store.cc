#include "graft/session/table_store.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace graft {
namespace {

bool is_in_default_schema(const TableName& name) {
  const size_t parts = name.size();
  return parts <= 3 && (parts < 2 || absl::EqualsIgnoreCase(name[parts - 2], "default")) &&
         (parts < 3 || absl::EqualsIgnoreCase(name[0], "spark_catalog"));
}

}  // namespace

std::string quoted_name(const TableName& name) {
  return fmt::format("`{}`", fmt::join(name, "`.`"));
}

TableKey key_for(const TableName& name, Space space) {
  if (space == Space::temporary && name.size() > 1) {
    throw Error("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS",
                fmt::format("A temporary view's name has one part, unlike {}.", quoted_name(name)));
  }
  if (!is_in_default_schema(name)) {
    throw Error("SCHEMA_NOT_FOUND",
                fmt::format("There is no schema {}; the only one is `spark_catalog`.`default`.",
                            quoted_name({name.begin(), name.end() - 1})));
  }
  return {space, absl::AsciiStrToLower(name.back())};
}

std::optional<TableStore::Found> TableStore::find(const TableName& name) const {
  if (!is_in_default_schema(name)) return std::nullopt;
  for (const Space space : {Space::temporary, Space::schema}) {
    if (space == Space::temporary && name.size() > 1) continue;
    TableKey key = key_for(name, space);
    if (auto table = at(key)) return Found{std::move(key), std::move(table)};
  }
  return std::nullopt;
}

std::shared_ptr<const StoredTable> TableStore::at(const TableKey& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = in(key.space).find(key.name);
  return found == in(key.space).end() ? nullptr : found->second;
}

std::vector<std::string> TableStore::names() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  for (const Tables& tables : spaces_) {
    for (const auto& [name, table] : tables) names.push_back(name);
  }
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

void TableStore::put(const TableKey& key, StoredTable table) {
  const std::scoped_lock lock(mutex_);
  drop_caches_of(key.name);
  for (const std::string& read : table.cache_reads) readers_[read].insert(key.name);
  in(key.space)[key.name] = std::make_shared<const StoredTable>(std::move(table));
}

void TableStore::erase(const TableKey& key) {
  const std::scoped_lock lock(mutex_);
  drop_caches_of(key.name);
  in(key.space).erase(key.name);
}

void TableStore::set_cache(const TableKey& key, std::shared_ptr<const Relation> rows,
                           TableNames reads) {
  const std::scoped_lock lock(mutex_);
  for (const std::string& read : reads) readers_[read].insert(key.name);
  auto& table = in(key.space).at(key.name);
  table = std::make_shared<const StoredTable>(table->definition, std::move(rows), std::move(reads));
}

void TableStore::drop_caches_of(const std::string& name) {
  const auto readers = readers_.extract(name);
  if (readers.empty()) return;
  for (const std::string& reader : readers.mapped()) {
    for (Tables& tables : spaces_) {
      const auto found = tables.find(reader);
      if (found == tables.end() || !found->second->cache_reads.contains(name)) continue;
      found->second = std::make_shared<const StoredTable>(found->second->definition);
    }
  }
}

std::optional<CatalogEntry> StatementCatalog::find(const TableName& name) const {
  const auto [seen, is_new] = seen_.try_emplace(name);
  if (is_new) seen->second = store_.find(name);
  if (!seen->second) return std::nullopt;
  const StoredTable& table = *seen->second->table;
  return table.cache ? CatalogEntry{.relation = table.cache} : table.definition;
}

TableNames StatementCatalog::reads() const {
  TableNames names;
  for (const auto& [name, found] : seen_) {
    if (!found) continue;
    names.insert(found->key.name);
    names.insert(found->table->cache_reads.begin(), found->table->cache_reads.end());
  }
  return names;
}

}  // namespace graft
