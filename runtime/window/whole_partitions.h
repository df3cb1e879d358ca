#pragma once

#include <span>

#include "graft/runtime/sort/pieces.h"
#include "graft/runtime/window/window_calls.h"

namespace graft {

// For a window whose calls all aggregate whole partitions, which needs no sort. Gives the rows in
// their own order, each with its first `width` columns and then the calls'. False, with nothing
// given, if the partitions are too many for a core's cache. Each piece is all of one batch.
bool aggregate_whole_partitions(const Pieces& rows, size_t width, std::span<const SortKey> keys,
                                std::span<const BoundWindowCall> calls, Execution& execution,
                                Sink sink);

}  // namespace graft
