#pragma once

#include <optional>
#include <string_view>

#include "graft/algebra/data/value.h"

namespace graft {

// As parse_value(), but gives nothing where a cast would lose part of the text: a decimal's last
// digits, a date's time, nanoseconds, or the zone of a TIMESTAMP_NTZ. A TIMESTAMP with no zone is
// in UTC.
std::optional<Value> parse_exactly(std::string_view text, DataType type);

}  // namespace graft
