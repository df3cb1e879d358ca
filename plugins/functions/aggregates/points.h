#pragma once

// Numbers, dates, timestamps and intervals as points on a line: what is stored, as a double.

#include <span>
#include <vector>

#include "graft/algebra/data/column_builder.h"
#include "graft/algebra/interfaces/arguments.h"

namespace graft::functions {

// The type in which argument i is one of these. Text is read as a double.
DataType point_type(const Arguments& arguments, size_t i);
// One for each row. That of a NULL row means nothing.
std::vector<double> points_of(const Column& column);
// A decimal is rounded, and any other integer cut.
void append_point(ColumnBuilder& out, double point);
// As one array, or if `out` holds no arrays, as one value. No points make NULL.
void append_points(ColumnBuilder& out, std::span<const double> points);

}  // namespace graft::functions
