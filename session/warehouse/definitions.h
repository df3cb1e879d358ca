#pragma once

// How a warehouse says what a table or a view is: as a short SQL script, which any later release
// can read. docs/warehouse.md has the format.

#include <string>
#include <string_view>

#include "graft/algebra/expressions/unresolved.h"
#include "graft/algebra/interfaces/session_values.h"
#include "graft/algebra/interfaces/settings.h"
#include "graft/session/job.h"
#include "graft/session/warehouse/warehouse.h"

namespace graft::statements {

// Throws if the text would hold a secret, or would not give the same table when it is read.
std::string saved_text(const Job& job, const StoredTable& table);
// Opens nothing, and looks at no other table.
StoredTable read_definition(const Warehouse& warehouse, const TableKey& key, bool view,
                            Context& context);

// What a table's files are read and written under. It keeps the time zone that it was created in,
// since the folders of TIMESTAMP partitions are named in that.
Settings settings_for(const StoredTable& table, Settings session);

// For a definition that names something which ends with the session.
Error outlives(std::string_view what, const TableName& name);

// Throws that for each of the session's variables.
class WithoutVariables : public SessionValues {
 public:
  explicit WithoutVariables(const SessionValues& session) : session_(session) {}

  std::optional<Value> variable(const NameParts& name) const override {
    if (session_.variable(name)) throw outlives("the variable", name);
    return std::nullopt;
  }
  std::string current_database() const override { return session_.current_database(); }

 private:
  const SessionValues& session_;
};

}  // namespace graft::statements
