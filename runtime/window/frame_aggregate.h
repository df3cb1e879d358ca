#pragma once

#include <span>

#include "graft/algebra/interfaces/operator.h"
#include "graft/algebra/interfaces/window_function.h"

namespace graft {

// An aggregate over each of `frames`, of the rows for which `filter`, if there is one, is true.
// Where the frames move forward, it takes a few merges for each row, however wide they are.
Column aggregate_frames(const Accumulator& accumulator, std::span<const Column> arguments,
                        const Column& filter, std::span<const RowRange> frames, Task& task);

}  // namespace graft
