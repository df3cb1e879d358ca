#pragma once

#include <absl/functional/any_invocable.h>

#include "graft/algebra/data/column.h"
#include "graft/plugins/avro/binary.h"
#include "graft/plugins/avro/schema.h"

namespace graft::avro {

// Writes one row of a column. Threads share it.
using Encode = absl::AnyInvocable<void(const ColumnData& column, size_t row, Output& out) const>;

// For structs of the type `from`, whose fields are matched by name. Throws if `to`, which outlives
// the result, cannot hold them.
Encode row_encoder(DataType from, const Type& to);

}  // namespace graft::avro
