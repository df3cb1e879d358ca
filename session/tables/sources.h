#pragma once

// Tables whose rows are in a data source. They are opened on first use, so that one whose files,
// server or plugin are missing troubles only the statements that read it.

#include <memory>
#include <optional>
#include <string>

#include "graft/session/statements/statements.h"

namespace graft::statements {

// An empty name is the setting spark.sql.sources.default. Gives it in lower case.
std::string source_or_default(const Job& job, const std::string& name);
std::shared_ptr<const DataSource> require_source(const std::string& name, const Registry& registry);
// See place_of(). Rows in memory, and those of a table function, are in no place.
std::optional<std::string> place_read_by(const RelationRef& relation);
std::string place_written_by(const DataSource& source, const Options& options);

// With all that the warehouse says of it.
TableStore::Found defined(const TableStore::Found& found, SessionState& session, Context& context);
TableStore::Found require_defined(const Job& job, const TableName& name);
// That, and with its relation unless it is a view.
TableStore::Found opened(const TableStore::Found& found, SessionState& session, Context& context);

// Opens a new table. One of files takes the columns that it lacks from them, for good.
void open_new(const Job& job, StoredTable& table);

}  // namespace graft::statements
