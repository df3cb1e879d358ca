#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "graft/algebra/interfaces/catalog.h"

namespace graft {

// A temporary view hides what has its name in the schema `spark_catalog.default`.
enum class Space : uint8_t { temporary, schema };

struct TableKey {
  Space space;
  std::string name;  // the last part, in lower case

  bool operator==(const TableKey&) const = default;
};

// The key under which a name is created. Throws if the name does not suit the space.
TableKey key_for(const TableName& name, Space space);
// As in messages: `default`.`t`.
std::string quoted_name(const TableName& name);

// Names as in a TableKey.
using TableNames = absl::flat_hash_set<std::string>;

struct StoredTable {
  CatalogEntry definition;
  // After CACHE TABLE: the rows, and every name that they were computed from.
  std::shared_ptr<const Relation> cache{};
  TableNames cache_reads{};
};

// A session's tables and views. Safe to use from several threads.
class TableStore {
 public:
  struct Found {
    TableKey key;
    std::shared_ptr<const StoredTable> table;
  };
  std::optional<Found> find(const TableName& name) const;
  std::shared_ptr<const StoredTable> at(const TableKey& key) const;
  std::vector<std::string> names() const;

  // A statement that changes the store holds this from its first look until it is done, so that no
  // change is lost and no cache is filled from old rows. Queries do not wait for it.
  [[nodiscard]] std::unique_lock<std::mutex> lock_for_change() {
    return std::unique_lock(changing_);
  }
  // Each drops the caches that were computed from this name.
  void put(const TableKey& key, StoredTable table);
  void erase(const TableKey& key);
  // A null `rows` drops the cache.
  void set_cache(const TableKey& key, std::shared_ptr<const Relation> rows, TableNames reads);

 private:
  using Tables = absl::flat_hash_map<std::string, std::shared_ptr<const StoredTable>>;

  Tables& in(Space space) { return spaces_[static_cast<size_t>(space)]; }
  const Tables& in(Space space) const { return spaces_[static_cast<size_t>(space)]; }
  void drop_caches_of(const std::string& name);

  std::mutex changing_;
  mutable std::mutex mutex_;
  std::array<Tables, 2> spaces_;
  // For each name, those whose caches have read it. Some may no longer do so.
  absl::flat_hash_map<std::string, TableNames> readers_;
};

// The store as one statement sees it: a name keeps its meaning whatever other threads do meanwhile.
class StatementCatalog : public Catalog {
 public:
  explicit StatementCatalog(const TableStore& store) : store_(store) {}

  std::optional<CatalogEntry> find(const TableName& name) const override;
  std::vector<std::string> names() const override { return store_.names(); }

  // What has been looked up so far, and what the caches among that were computed from.
  TableNames reads() const;

 private:
  const TableStore& store_;
  mutable absl::flat_hash_map<TableName, std::optional<TableStore::Found>> seen_;
};

}  // namespace graft
