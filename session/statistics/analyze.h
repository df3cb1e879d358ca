#pragma once

// ANALYZE TABLE, and what DESCRIBE EXTENDED shows of it.

#include <string>
#include <vector>

#include "graft/session/statements/statements.h"

namespace graft::statements {

Rule RunAnalyze();

// `2260 bytes, 3 rows`, or empty.
std::string described_size(const Job& job, const TableStore::Found& table);
// Rows of a name and a text.
std::vector<std::vector<Value>> described_figures(const Job& job, const TableStore::Found& table,
                                                  size_t column);

}  // namespace graft::statements
