#pragma once

#include <cstdint>
#include <vector>

#include "graft/algebra/interfaces/table_statistics.h"
#include "graft/runtime/query.h"

namespace graft::cache {

struct Gathered {
  uint64_t rows = 0;
  std::vector<AnalyzedColumn> columns{};
};

// Runs a query whose columns are scalars of these types, and keeps only figures and a sample. Text
// has no minimum or maximum, and its sample has only the start of long values.
Gathered gather_statistics(QueryRun& query, const std::vector<DataType>& types);

}  // namespace graft::cache
