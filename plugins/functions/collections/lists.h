#pragma once

// Helpers for plain columns of arrays and maps.

#include "graft/algebra/data/column.h"

namespace graft::functions {

inline ListRange list_at(const Column& lists, size_t row) { return lists->slots<ListRange>()[row]; }

// The same lists, over other elements that lie in the same rows.
Column with_elements(const Column& lists, DataType type, Column elements);

// The same lists, whose child column holds only what the rows that are not NULL use.
Column without_unused_elements(const Column& lists);

}  // namespace graft::functions
