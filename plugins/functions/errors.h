#pragma once

// The errors that several functions share.

#include <string>
#include <string_view>

#include "graft/algebra/interfaces/slots.h"

namespace graft::functions {

// A value as a message shows it.
std::string describe(const Value& value);

// `operation` is an operator or a function's name. The class follows from the result's type.
Error overflow(std::string_view operation, const Failure& failure);
// An overflow, unless the second argument is zero.
Error division_error(std::string_view operation, const Failure& failure);
Error cast_error(const Failure& failure);

}  // namespace graft::functions
