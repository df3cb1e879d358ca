#pragma once

// What the planner and the user ask of a table's segments.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "graft/algebra/interfaces/source.h"
#include "graft/runtime/cache/segment.h"
#include "graft/runtime/cache/usage.h"

namespace graft::cache {

inline constexpr size_t sample_size = 1024;
// The rows of a table's sample, ascending.
std::vector<size_t> sampled_rows(size_t rows);

// Of so many values, which are not NULL and lie in that range.
double count_distinct(const DistinctSketch& sketch, const ColumnRange& range, double values);
// What column_sample() would give for a table of just these rows, before they are compressed.
Column draw_sample(std::span<const Column> pieces, size_t rows);

size_t count_rows(const Segments& segments);
ColumnStatistics column_statistics(const Segments& segments, uint32_t column);
// The same rows for each column. Null if the table has none.
Column column_sample(const Segments& segments, uint32_t column);
std::vector<ColumnUsage> column_usage(const Segments& segments, const Schema& schema);

}  // namespace graft::cache
