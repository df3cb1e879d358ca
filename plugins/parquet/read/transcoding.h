#pragma once

#include "graft/plugins/parquet/read/pages.h"

namespace graft::parquet_source {

// A page's values, in any encoding but by a dictionary, as PlainValues reads them.
PageBytes as_plain(PageBytes values, size_t count, parquet::Encoding::type encoding,
                   const parquet::ColumnDescriptor& leaf);

}  // namespace graft::parquet_source
