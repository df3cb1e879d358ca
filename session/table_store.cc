#include "graft/session/table_store.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "graft/files/paths.h"
#include "graft/session/cache/cached_plan.h"

namespace graft {
namespace {

// Whether what comes before the last `parts` is the session's catalog, or nothing.
bool is_in_catalog(const TableName& name, size_t parts) {
  return name.size() <= parts ||
         (name.size() == parts + 1 && absl::EqualsIgnoreCase(name[0], session_catalog));
}

Error no_database(const TableName& name) {
  return {"SCHEMA_NOT_FOUND", fmt::format("There is no database {}.", quoted_name(name))};
}

}  // namespace

std::string quoted_name(const TableName& name) {
  return fmt::format("`{}`", fmt::join(name, "`.`"));
}

std::string place_of(const std::optional<std::string>& path) {
  if (!path) return "/\n";
  const std::filesystem::path whole = files::whole_path(*path);
  if (!files::scheme_of(whole.native()).empty()) return "/" + whole.string() + "/";
  std::error_code failure;
  const std::filesystem::path real = std::filesystem::weakly_canonical(whole, failure);
  return (failure ? whole : real) / "";
}

bool overlap(std::string_view place, std::string_view other) {
  const auto covers = [](std::string_view outer, std::string_view inner) {
    return inner.starts_with(outer.substr(0, outer.find_first_of("*?[{")));
  };
  return covers(place, other) || covers(other, place);
}

TableName TableKey::full_name() const {
  if (database.empty()) return {name};
  if (is_temporary()) return {database, name};
  return {session_catalog, database, name};
}

TableKey TableStore::key_for(const TableName& name, Space space) const {
  std::string last = absl::AsciiStrToLower(name.back());
  if (space == Space::schema) {
    const TableName database(name.begin(), name.end() - 1);
    return {require_database(database.empty() ? TableName{current_database()} : database), last};
  }
  if (name.size() == 1) return {"", last};
  if (name.size() == 2 && absl::EqualsIgnoreCase(name[0], global_database)) {
    return {global_database, last};
  }
  throw Error("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS",
              fmt::format("A temporary view's name has one part, unlike {}.", quoted_name(name)));
}

std::optional<TableStore::Found> TableStore::find(const TableName& name,
                                                  const std::string& current) const {
  if (!is_in_catalog(name, 2)) return std::nullopt;
  TableKey key{name.size() > 1 ? absl::AsciiStrToLower(name[name.size() - 2]) : "",
               absl::AsciiStrToLower(name.back())};
  auto table = at(key);
  if (!table && name.size() == 1) {
    key.database = current;
    table = at(key);
  }
  if (!table) return std::nullopt;
  return Found{std::move(key), std::move(table)};
}

std::shared_ptr<const StoredTable> TableStore::at(const TableKey& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = tables_.find(key);
  return found == tables_.end() ? nullptr : found->second;
}

std::vector<TableStore::Found> TableStore::all() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Found> found;
  found.reserve(tables_.size());
  for (const auto& [key, table] : tables_) found.push_back({key, table});
  return found;
}

std::vector<std::string> TableStore::names() const {
  const std::string current = current_database();
  std::vector<std::string> names;
  for (const auto& [key, table] : all()) {
    const bool is_near = key.database.empty() || key.database == current;
    names.push_back(is_near ? key.name : key.database + "." + key.name);
  }
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::map<std::string, std::string> TableStore::databases() const {
  const std::scoped_lock lock(mutex_);
  return databases_;
}

std::string TableStore::current_database() const {
  const std::scoped_lock lock(mutex_);
  return current_;
}

std::string TableStore::database_key(const TableName& name) {
  if (!is_in_catalog(name, 1)) throw no_database(name);
  return absl::AsciiStrToLower(name.back());
}

std::string TableStore::require_database(const TableName& name) const {
  std::string key = database_key(name);
  const std::scoped_lock lock(mutex_);
  if (!databases_.contains(key)) throw no_database(name);
  return key;
}

void TableStore::put(const TableKey& key, StoredTable table) {
  const std::scoped_lock lock(mutex_);
  forget_readers_of(key.name);
  table.cache = nullptr;
  tables_[key] = std::make_shared<const StoredTable>(std::move(table));
}

void TableStore::erase(const TableKey& key) {
  const std::scoped_lock lock(mutex_);
  forget_readers_of(key.name);
  tables_.erase(key);
}

void TableStore::drop_caches_of(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  forget_readers_of(name);
}

void TableStore::drop_caches_at(const std::string& place) {
  caches_.drop_if([&](const cache::CachedPlan& cache) {
    return std::ranges::any_of(cache.definition().reads, [&](const std::string& read) {
      return read.starts_with('/') && overlap(read, place);
    });
  });
}

TableStore::Found TableStore::fill_in(const Found& found, StoredTable table) {
  Found filled{found.key, std::make_shared<const StoredTable>(std::move(table))};
  const std::scoped_lock lock(mutex_);
  const auto stored = tables_.find(found.key);
  if (stored != tables_.end() && stored->second == found.table) stored->second = filled.table;
  return filled;
}

void TableStore::load(Contents contents) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, table] : tables_) {
    if (!key.is_temporary()) forget_readers_of(key.name);
  }
  std::erase_if(tables_, [](const auto& entry) { return !entry.first.is_temporary(); });
  for (auto& [key, table] : contents.tables) {
    tables_[key] = std::make_shared<const StoredTable>(std::move(table));
  }
  databases_ = std::move(contents.databases);
  databases_[default_database.first] = default_database.second;
}

void TableStore::add_cache(const TableKey& key, cache::Cache cache) {
  const std::scoped_lock lock(mutex_);
  const auto stored = tables_.find(key);
  if (!cache || stored == tables_.end()) return;
  caches_.add(cache);
  StoredTable table = *stored->second;
  table.cache = std::move(cache);
  stored->second = std::make_shared<const StoredTable>(std::move(table));
}

void TableStore::add_database(const std::string& name, std::string comment) {
  const std::scoped_lock lock(mutex_);
  databases_[name] = std::move(comment);
}

void TableStore::erase_database(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  databases_.erase(name);
}

void TableStore::use(const std::string& database) {
  const std::scoped_lock lock(mutex_);
  forget_readers_of(current_database_name);
  current_ = database;
}

void TableStore::forget_readers_of(const std::string& name) {
  caches_.drop_if(
      [&](const cache::CachedPlan& cache) { return cache.definition().reads.contains(name); });
}

}  // namespace graft
