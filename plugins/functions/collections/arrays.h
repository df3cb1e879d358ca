#pragma once

// What other families share with the functions that rearrange arrays.

#include "graft/plugins/functions/collections/lists.h"

namespace graft::functions {

Column reversed_arrays(Columns arrays, size_t rows);
// Ascending, with NULLs last.
Column sorted_arrays(const Column& arrays);

// Lists as long as the longest of `arrays` in each row, and for each of those its elements, padded
// with NULLs to that length.
struct Zipped {
  Layout layout;  // picks the row that each place belongs to
  std::vector<Column> elements;
};
Zipped zipped(Columns arrays, size_t rows);

}  // namespace graft::functions
