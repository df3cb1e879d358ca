#pragma once

#include <optional>
#include <string_view>

#include "graft/algebra/data/type.h"

namespace graft {

// The interval type of this kind that to_string() spells `name`, for formats that note it as text.
inline std::optional<DataType> interval_named(std::string_view name, TypeId kind) {
  const DataType widest = kind;
  const int last = static_cast<int>(widest.last_unit());
  for (int from = static_cast<int>(widest.first_unit()); from <= last; ++from) {
    for (int to = from; to <= last; ++to) {
      const DataType interval = DataType::interval(IntervalUnit(from), IntervalUnit(to));
      if (to_string(interval) == name) return interval;
    }
  }
  return std::nullopt;
}

}  // namespace graft
