#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "graft/plugins/csv/values/cell_reader.h"

namespace graft::csv {

enum class Notation : uint8_t {
  plain,        // as Spark reads it: 1234.5, and 2024-01-31 or the date of a given pattern
  grouped,      // 1,234.5
  comma,        // 1234,5 or 1.234,5
  certain,      // 2024/01/31 or 31 Jan 2024
  day_first,    // 31/01/2024
  month_first,  // 01/31/2024
};

// How a column's values are written.
struct Spelling {
  DataType type = TypeId::string;
  Notation notation = Notation::plain;
};

// For any type but a string. Spaces around a value do not count, and a blank cell is NULL. Nothing
// if the cell does not fit.
std::optional<Value> read_spelt(std::string_view cell, Spelling spelling, const CellReader& reader);

}  // namespace graft::csv
