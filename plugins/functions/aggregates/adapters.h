#pragma once

// Aggregates that are others, but for one thing.

#include "graft/algebra/interfaces/accumulator.h"

namespace graft::functions {

// Gives NULL for a group in which `inner` overflows.
AccumulatorPtr with_null_on_overflow(DataType result, AccumulatorPtr inner);
// Hands `inner` its two arguments the other way round.
AccumulatorPtr with_swapped_arguments(AccumulatorPtr inner);

}  // namespace graft::functions
