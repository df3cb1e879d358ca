#pragma once

#include <memory>

#include "graft/algebra/data/column.h"
#include "graft/plugins/parquet/read/schemas.h"

namespace graft::parquet_source {

// One that is not shared yet.
using OpenColumn = std::shared_ptr<ColumnData>;

// From plain values of a leaf's physical type, without NULLs, to the table's type, with bounds.
OpenColumn convert(OpenColumn stored, const Binding& leaf);

}  // namespace graft::parquet_source
