#pragma once

#include <optional>
#include <string_view>

#include "graft/plugins/json/conversion.h"

namespace graft::json {

// An item as a value of a scalar type other than STRING. Absent if it does not fit.
std::optional<Value> scalar_value(const Item& item, DataType type, const ConversionRules& rules);
// A map's key, from the name that the writer gives its member.
std::optional<Value> key_value(std::string_view name, DataType type);

}  // namespace graft::json
