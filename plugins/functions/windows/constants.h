#pragma once

// The arguments of window functions that count rows or tiles.

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/arguments.h"

namespace graft::functions {

inline int64_t expect_constant(const Arguments& arguments, size_t i) {
  if (!arguments[i].is(Literal)) {
    throw Error("DATATYPE_MISMATCH.NON_FOLDABLE_INPUT",
                fmt::format("Argument {} of `{}` must be a constant.", i + 1, arguments.function()),
                arguments[i].origin());
  }
  const Value* value = constant_value(arguments[i]);
  if (!value || !value->type().is_integral()) arguments.reject(i, "a whole number");
  return value->integer();
}

inline void expect_positive_constant(const Arguments& arguments, size_t i) {
  if (const int64_t value = expect_constant(arguments, i); value <= 0) {
    throw Error("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE",
                fmt::format("Argument {} of `{}` must be at least 1, not {}.", i + 1,
                            arguments.function(), value),
                arguments[i].origin());
  }
}

// The value of such an argument, if the call has it.
inline int64_t constant_or(int64_t otherwise, std::span<const Column> arguments, size_t i) {
  return i < arguments.size() ? value_at(arguments[i], 0).integer() : otherwise;
}

}  // namespace graft::functions
