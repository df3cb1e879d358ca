#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "graft/algebra/data/memory.h"
#include "graft/algebra/interfaces/workers.h"
#include "graft/session/table_store.h"

namespace graft {

class FileSystem;

// The folder that keeps a session's databases, tables and views, in the layout of
// docs/warehouse.md. Each change is one rename. Processes share it: writers take turns, and readers
// do not wait.
class Warehouse {
 public:
  static constexpr int version = 1;

  // Makes one in a new or empty folder. Throws for any other that is not a warehouse, or is of a
  // later version.
  Warehouse(const std::filesystem::path& folder, TableStore& tables);

  // Brings the store up to date with what other processes have done. It costs one small read if
  // they have done nothing.
  void catch_up();

  std::filesystem::path definition_file(const TableKey& key, bool view) const;
  std::optional<std::string> definition(const TableKey& key, bool view) const;
  // The folder of a table's files, and that of the next table to be put.
  std::filesystem::path data(const TableKey& key) const;
  std::filesystem::path staged_data() const;

  // Throws if a path is in the warehouse, or holds it.
  void require_outside(const std::string& path) const;
  // Throws if no folder can have this name.
  static void check_name(const std::string& name);

  // A turn to write. It waits for other processes, and then catches up with them.
  class Change {
   public:
    Change(Warehouse& warehouse, const Workers& workers);
    Change(const Change&) = delete;
    Change& operator=(const Change&) = delete;
    ~Change();

    // Creates or replaces, with whatever is in staged_data().
    void put(const TableKey& key, bool view, std::string_view definition);
    void rename(const TableKey& key, const TableKey& renamed);
    void drop(const TableKey& key);
    void add_database(const std::string& name, std::string_view comment);
    void drop_database(const std::string& name);

   private:
    void move(const std::filesystem::path& from, const std::filesystem::path& to);

    Warehouse& warehouse_;
    Owner lock_;
  };

 private:
  void start_or_check() const;
  std::filesystem::path folder_of(const std::string& database) const;
  std::filesystem::path folder_of(const TableKey& key) const;
  TableStore::Contents contents() const;
  void write_file(const std::filesystem::path& path, std::string_view text) const;

  // Null if another process has the lock.
  Owner try_lock() const;
  // Goes up at the start and at the end of each turn, so it is odd during one, or after a crash.
  uint64_t turns() const;
  void set_turns(uint64_t turns) const;
  void load_if_changed(uint64_t turns);
  // Needs the lock. Throws away what is staged.
  void end_turn();

  std::filesystem::path folder_;
  TableStore& tables_;
  std::shared_ptr<const FileSystem> files_;

  std::mutex mutex_;  // for what follows
  std::optional<uint64_t> turns_seen_;
  bool has_turn_ = false;
};

}  // namespace graft
