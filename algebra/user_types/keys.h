#pragma once

// Operators compare, hash and sort values by how they are stored. Where a user-defined type has an
// equality and an order of its own, they are given its keys instead.

#include "graft/algebra/data/column.h"

namespace graft {

// Whether the type, or any part of it, has a key.
bool has_own_order(DataType type);

// Both give their argument if it has no order of its own, and throw if it has one that no loaded
// class defines. The keys are in the same rows, and NULL where the values are.
DataType key_type(DataType type);
Column key_column(const Column& values);

}  // namespace graft
