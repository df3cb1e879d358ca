#pragma once

// Aggregates over window frames, in time that does not grow with their width. They ignore NULLs.

#include "graft/algebra/interfaces/frame_aggregator.h"

namespace graft::functions {

// The arrays share their elements.
Column lists_over_frames(DataType type, const Column& values, std::span<const RowRange> frames);
// Of values that are equally frequent, the first in that order.
Column modes_over_frames(const Column& values, bool ascending, std::span<const RowRange> frames);

}  // namespace graft::functions
