#pragma once

#include <string_view>

#include "graft/algebra/data/type.h"
#include "graft/trees/context.h"

namespace graft::json {

// A type in SQL, or in the JSON that Spark's `schema.json()` writes.
DataType parse_any_schema(std::string_view text, Context& context);

}  // namespace graft::json
