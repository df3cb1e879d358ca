#pragma once

// Deals rows, on all threads, into buckets that fit a core's cache. Within a bucket, rows with
// equal keys keep their order. No bucket is empty.

#include <vector>

#include "graft/algebra/interfaces/operator.h"
#include "graft/runtime/sort/pieces.h"
#include "graft/runtime/sort/row_order.h"

namespace graft {

using Buckets = std::vector<Pieces>;

// The rows of each bucket sort before those of the next.
Buckets deal_by_range(Pieces rows, const SortKeys& keys, Execution& execution);
// Rows that agree on the keys share a bucket.
Buckets deal_by_hash(Pieces rows, std::span<const SortKey> keys, Execution& execution);

}  // namespace graft
