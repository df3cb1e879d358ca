#pragma once

// Spark's ANSI rules on how types meet. Each function gives a false DataType where there is none.

#include <span>

#include "graft/algebra/data/type.h"

namespace graft {

// The least type that holds both, as for the branches of a CASE or the sides of a UNION.
DataType common_type(DataType a, DataType b);
DataType common_type(std::span<const DataType> types);

// Whether CAST is allowed at all; whether a function's argument is cast without being asked;
// whether INSERT does so.
bool can_cast(DataType from, DataType to);
bool can_cast_implicitly(DataType from, DataType to);
bool can_store(DataType from, DataType to);
// Whether some value makes the cast raise an error.
bool cast_can_fail(DataType from, DataType to);

// The narrowest decimal that holds an integral type; a decimal stays as it is.
DataType as_decimal(DataType type);
// A result that needs more than 38 digits keeps its integral digits and gives up scale, down to 6.
DataType fit_decimal(int precision, int scale);

}  // namespace graft
