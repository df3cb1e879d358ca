#pragma once

// The arguments of an aggregate that are settings rather than data.

#include <cstdint>
#include <vector>

#include "graft/algebra/interfaces/arguments.h"

namespace graft::functions {

// Argument i must be a Literal, which may be NULL.
const Value& constant_argument(const Arguments& arguments, size_t i);
// A number, or text that is one, from `least` to `most`.
double number_argument(const Arguments& arguments, size_t i, double least, double most);
int64_t integer_argument(const Arguments& arguments, size_t i, int64_t least, int64_t most);
// A number from 0 to 1, or an array of them.
std::vector<double> fractions_argument(const Arguments& arguments, size_t i);

// For reading them again when the function is bound.
inline Arguments arguments_of(const Binding& binding) { return {"", binding.arguments}; }

}  // namespace graft::functions
