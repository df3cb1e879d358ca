#pragma once

// The statistics that a warehouse keeps with a table. docs/warehouse.md has the format.

#include <optional>

#include "graft/algebra/interfaces/table_statistics.h"
#include "graft/session/warehouse/warehouse.h"

namespace graft::statements {

// These two need a turn to write. The sample is left out unless the warehouse has the rows anyway.
void save_statistics(const Warehouse& warehouse, const TableStore::Found& table,
                     const TableStatistics& statistics);
void remove_statistics(const Warehouse& warehouse, const TableKey& key);

// Absent if there are none that can be read: a table can do without them.
std::optional<TableStatistics> read_statistics(const Warehouse& warehouse, const TableKey& key,
                                               const Schema& schema, Context& context);

}  // namespace graft::statements
