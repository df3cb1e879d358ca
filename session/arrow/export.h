#pragma once

// Schemas and batches as Arrow's, each a struct with a child for each column.

#include "graft/algebra/data/column.h"
#include "graft/session/arrow/arrow.h"
#include "graft/session/arrow/owned.h"

namespace graft::c_data {

Owned<ArrowSchema> export_schema(const Schema& schema, const ArrowOptions& options);

// The class of the Error for a batch that 32-bit offsets cannot span.
inline constexpr auto batch_too_large = "ARROW_BATCH_TOO_LARGE";
Owned<ArrowArray> export_batch(const Schema& schema, const Batch& batch,
                               const ArrowOptions& options);

}  // namespace graft::c_data
