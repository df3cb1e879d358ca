#pragma once

#include <optional>

#include "graft/algebra/data/coercion.h"
#include "graft/algebra/data/power_of_ten.h"
#include "graft/algebra/data/value.h"

namespace graft {

// An integer as a wider number; nothing for any other cast. Queries are full of these, and to run a
// kernel for each would cost as much as all the rest of planning a long list.
inline std::optional<Value> widened_integer(const Value& value, DataType type) {
  if (value.is_null() || !value.type().is_integral() || !type.is_numeric()) return std::nullopt;
  if (!type.user_name().empty() || !value.type().user_name().empty()) return std::nullopt;
  if (type.is(TypeId::float64)) return Value(static_cast<double>(value.integer()));
  if (type.is_floating() || cast_can_fail(value.type(), type)) return std::nullopt;
  const int scale = type.is(TypeId::decimal) ? type.scale() : 0;
  return Value::of_integer(type, value.wide() * power_of_ten(scale));
}

}  // namespace graft
