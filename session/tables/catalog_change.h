#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "graft/session/statements/statements.h"

namespace graft::statements {

// Whether the table with this key is, or would be, in a warehouse.
bool is_durable(const Job& job, const TableKey& key);

// One statement's turn to change the session's tables, and the warehouse's if there is one. The
// statement looks at them only once it has this, and makes one of these changes as its last act.
class CatalogChange {
 public:
  CatalogChange(const Job& job, Space space);
  // For a change to whatever has this name.
  CatalogChange(const Job& job, const TableName& name);

  // In a warehouse, the table takes the rows that fill_new_table() has staged.
  void put(const TableKey& key, StoredTable table);
  // The table has the definition that it had.
  void put_rows(const TableKey& key, StoredTable table);
  void rename(const TableKey& key, const TableKey& renamed);
  void drop(const TableKey& key);

  void add_database(const std::string& name, const std::string& comment);
  // With its tables.
  void drop_database(const std::string& name);

 private:
  const Job& job_;
  TableStore& tables_;
  std::unique_lock<std::mutex> lock_;
  std::optional<Warehouse::Change> durable_;
};

}  // namespace graft::statements
