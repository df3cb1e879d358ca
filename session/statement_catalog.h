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

  // What has been looked up so far, and what the caches among that were computed from.
  TableNames reads() const;
  // Throws if one of those is in the warehouse and has been replaced: its files may have been read
  // as if they had the old columns.
  void require_unchanged() const;

 private:
  SessionState& session_;
  Context& context_;
  std::string database_;
  std::shared_ptr<const Variables> variables_;
  mutable absl::flat_hash_map<TableName, std::optional<TableStore::Found>> seen_;
  mutable TableNames values_read_;
};

}  // namespace graft
