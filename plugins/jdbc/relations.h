#pragma once

#include "graft/plugins/jdbc/table.h"

namespace graft::jdbc {

std::shared_ptr<const Relation> relation_of(Table table);
// Null unless the relation is one of this source's tables.
const Table* table_of(const Relation& relation);

}  // namespace graft::jdbc
