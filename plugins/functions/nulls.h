#pragma once

// For kernels that work on whole columns, and so see to NULLs themselves.

#include <span>

#include "graft/algebra/interfaces/kernel.h"

namespace graft::functions {

// `column`, plain, and NULL also in the rows where one of `masks` is.
Column null_where(const Column& column, std::span<const Column> masks);

// A strict kernel, but giving `value` for the rows in which that argument is NULL.
KernelPtr with_null_as(Value value, size_t argument, KernelPtr strict);

// For a call that gives NULL whatever its arguments are.
KernelPtr null_kernel(DataType type);

}  // namespace graft::functions
