#pragma once

#include <span>

#include "graft/algebra/interfaces/operator.h"
#include "graft/runtime/cache/segment.h"

namespace graft::cache {

// Chooses a column's encoding, and writes it in parallel. Each partition may be run-length encoded
// instead. A struct's fields are columns of their own.
//
// The pieces are as Staging makes them. One of integers has bounds unless all its rows are NULL;
// those of a wide decimal stop at the limits of 64 bits.
StoredColumn encode_column(std::span<const Column> pieces, const Shape& shape,
                           Execution& execution);

}  // namespace graft::cache
