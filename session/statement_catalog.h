#pragma once

#include "graft/algebra/interfaces/session_values.h"
#include "graft/session/table_store.h"
#include "graft/session/variables.h"

namespace graft {

struct SessionState;

// The session as one statement sees it: a name keeps its meaning whatever other threads do
// meanwhile.
class StatementCatalog : public Catalog, public SessionValues {
 public:
  // Tables are opened in `context`.
  StatementCatalog(SessionState& session, Context& context);

  std::optional<CatalogEntry> find(const TableName& name) const override;
  std::vector<std::string> names() const override;
  std::optional<Value> variable(const NameParts& name) const override;
  std::string current_database() const override;

  // From now on a cached table is its CachedPlan and never its rows, for plans that are kept.
  void keep_caches_unread() const { keeps_caches_unread_ = true; }
  // What has been looked up so far.
  TableNames reads() const;
  // Throws if one of those is in the warehouse and has been replaced: its files may have been read
  // as if they had the old columns.
  void require_unchanged() const;

 private:
  CatalogEntry entry_of(const StoredTable& table) const;

  SessionState& session_;
  Context& context_;
  std::string database_;
  std::shared_ptr<const Variables> variables_;
  mutable absl::flat_hash_map<TableName, std::optional<TableStore::Found>> seen_;
  mutable TableNames values_read_;
  mutable bool keeps_caches_unread_ = false;
};

}  // namespace graft
