#pragma once

// What the planner and the user ask of a table's segments.

#include <cstddef>
#include <cstdint>

#include "graft/algebra/interfaces/source.h"
#include "graft/runtime/cache/segment.h"
#include "graft/runtime/cache/usage.h"

namespace graft::cache {

size_t count_rows(const Segments& segments);
ColumnStatistics column_statistics(const Segments& segments, uint32_t column);
// The same rows for each column. Null if the table has none.
Column column_sample(const Segments& segments, uint32_t column);
std::vector<ColumnUsage> column_usage(const Segments& segments, const Schema& schema);

}  // namespace graft::cache
