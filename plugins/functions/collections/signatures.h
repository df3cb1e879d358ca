#pragma once

// What the signatures of functions on arrays and maps have in common.

#include "graft/algebra/interfaces/arguments.h"

namespace graft::functions {

// The type of argument i, which must be of that kind.
DataType array_argument(const Arguments& arguments, size_t i);
DataType map_argument(const Arguments& arguments, size_t i);
// The same, but a bare NULL is an array too.
DataType array_or_null(const Arguments& arguments, size_t i);
// An INT, or a narrower integer.
DataType index_argument(const Arguments& arguments, size_t i);

// As common_type(), but a string meets only strings, at any depth, and only a test for containing
// may take a decimal that is wider than both. Throws the `subclass` of
// DATATYPE_MISMATCH if there is none.
DataType meeting_type(const Arguments& arguments, DataType a, DataType b,
                      std::string_view subclass);
// These give back `type`, or throw.
DataType comparable(const Arguments& arguments, DataType type);
DataType map_key_type(const Arguments& arguments, DataType type);

}  // namespace graft::functions
