#pragma once

// What a file's statistics and page index say of its columns.

#include <optional>
#include <span>
#include <vector>

#include "graft/algebra/interfaces/running_filters.h"
#include "graft/plugins/parquet/read/pages.h"
#include "graft/plugins/parquet/read/schemas.h"

namespace graft::parquet_source {

ColumnRange range_in(const parquet::RowGroupMetaData& group, const Binding& column);

struct RowRange {
  size_t begin;
  size_t end;
};
// The rows, in order, whose pages the filters do not rule out. They read InputColumns of `columns`,
// and `running`, which may be null, numbers them alike.
std::vector<RowRange> rows_to_read(const RowGroup& group, std::span<const Binding> columns,
                                   const Exprs& filters, const RunningFilters* running);

// The size of the dictionary of a column, if all of the row group's values are in it.
std::optional<size_t> distinct_in(const RowGroup& group, const Binding& column);

}  // namespace graft::parquet_source
