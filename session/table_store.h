#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graft/algebra/interfaces/catalog.h"
#include "graft/algebra/interfaces/options.h"
#include "graft/session/cache/caches.h"

namespace graft {

inline constexpr auto session_catalog = "spark_catalog";
// Holds the global temporary views. It is not among the databases.
inline constexpr auto global_database = "global_temp";

// A temporary view hides what has its name in the current database.
enum class Space : uint8_t { temporary, schema };

// Both parts are in lower case.
struct TableKey {
  std::string database;  // empty for a temporary view that is not global
  std::string name;

  bool is_temporary() const { return database.empty() || database == global_database; }
  // A name that means this key whatever the current database is.
  TableName full_name() const;
  auto operator<=>(const TableKey&) const = default;
};

// As in messages: `default`.`t`.
std::string quoted_name(const TableName& name);

// The last parts of names, in lower case; and places.
using TableNames = absl::flat_hash_set<std::string>;

// Stands for the data at a path among the names that a cache has read. Without a path, it stands
// for all data that is not in files.
std::string place_of(const std::optional<std::string>& path);
// Whether a write to one place may change the other.
bool overlap(std::string_view place, std::string_view other);

// Where a table's rows are. An external table's outlast it.
enum class Home : uint8_t { memory, warehouse, external };

struct TableSource {
  Home home = Home::memory;
  std::string name{};  // empty for a view, and for a relation that the program registered
  Options options{};
};

struct ViewText {
  std::string columns;  // `(a, b)`, or empty
  std::string query;
  std::string database;  // of the names in the query that have none
};

// A table or a view. Some parts are filled in on first use: see tables/sources.h.
struct StoredTable {
  CatalogEntry definition;
  // What CACHE TABLE made of it, which may since have been dropped.
  cache::Cache cache{};
  // ColumnDefinitions, unless a query or the source has the say. The last `partition_columns` of
  // them partition the table.
  Exprs columns{};
  size_t partition_columns = 0;
  TableSource source{};
  std::string comment{};
  ViewText view_text{};

  // Of an entry in a warehouse, at first only the kind is known.
  enum class Unread : uint8_t { no, table, view };
  Unread unread = Unread::no;
  std::string saved_text{};  // what was then read
  std::string time_zone{};   // that it was written in, if that has a name

  static StoredTable in_warehouse(bool view) {
    return {.unread = view ? Unread::view : Unread::table};
  }
  bool is_view() const { return definition.view || unread == Unread::view; }
};

// A session's databases, tables and views. Safe to use from several threads.
class TableStore {
 public:
  struct Found {
    TableKey key;
    std::shared_ptr<const StoredTable> table;
  };
  // Names without a database are in `current`.
  std::optional<Found> find(const TableName& name, const std::string& current) const;
  std::optional<Found> find(const TableName& name) const { return find(name, current_database()); }
  std::shared_ptr<const StoredTable> at(const TableKey& key) const;
  // In the order of their keys.
  std::vector<Found> all() const;
  std::vector<std::string> names() const;
  // The key under which a name is created. Throws if the name does not suit the space.
  TableKey key_for(const TableName& name, Space space) const;

  // Each with its comment.
  std::map<std::string, std::string> databases() const;
  std::string current_database() const;
  // The database that a name would mean. Throws if it has too many parts for one.
  static std::string database_key(const TableName& name);
  // The same, but throws if there is none.
  std::string require_database(const TableName& name) const;

  // A statement that changes the store holds this from its first look until it is done, so that no
  // change is lost and no cache is filled from old rows. Queries do not wait for it.
  [[nodiscard]] std::unique_lock<std::mutex> lock_for_change() {
    return std::unique_lock(changing_);
  }
  // Each drops the caches that were computed from this name.
  void put(const TableKey& key, StoredTable table);
  void erase(const TableKey& key);
  void drop_caches_of(const std::string& name);
  // Drops the caches that have read any part of a place.
  void drop_caches_at(const std::string& place);
  // Adds a cache, unless it is null, and lets the table's name lead straight to it.
  void add_cache(const TableKey& key, cache::Cache cache);
  cache::Caches& caches() { return caches_; }
  // Keeps what a first use has found out, unless the table has changed meanwhile.
  Found fill_in(const Found& found, StoredTable table);

  struct Contents {
    std::map<std::string, std::string> databases;  // each with its comment
    std::map<TableKey, StoredTable> tables;
  };
  // Takes these in place of all but the temporary views.
  void load(Contents contents);

  void add_database(const std::string& name, std::string comment);
  // It has no tables.
  void erase_database(const std::string& name);
  void use(const std::string& database);

  // What a cache has read if its query calls current_database().
  static constexpr auto current_database_name = "current_database()";

 private:
  void forget_readers_of(const std::string& name);

  static constexpr std::pair default_database{"default", "default database"};

  std::mutex changing_;
  mutable std::mutex mutex_;
  std::map<TableKey, std::shared_ptr<const StoredTable>> tables_;
  std::map<std::string, std::string> databases_{default_database};
  std::string current_ = "default";
  cache::Caches caches_;
};

}  // namespace graft
