#pragma once

#include <span>
#include <string_view>

#include "graft/algebra/plans/plan.h"

namespace graft::analyzer {

// As common_type(), but structs may differ in the names of their fields, and `a`'s are kept.
DataType positional_common_type(DataType a, DataType b);

// As common_type(), but it does not read a string as another type.
DataType strict_common_type(DataType a, DataType b);

// The type that `int(x)` and its like cast to; absent for any other function.
DataType type_named(std::string_view name);

// The same plan if its columns have these types already.
Plan cast_columns(const Plan& plan, std::span<const DataType> types, Context& context);

}  // namespace graft::analyzer
