#pragma once

// The current time, and the words that are read against it: 'now', 'today', 'yesterday',
// 'tomorrow' and 'epoch'.

#include <absl/time/time.h>

#include <optional>
#include <string_view>

#include "graft/algebra/data/value.h"

namespace graft {

// As a date, either timestamp, or a BIGINT of seconds since 1970.
Value moment_as(DataType type, absl::Time moment, absl::TimeZone zone);

// Nothing unless the text is such a word. A zone may follow any but 'now', and changes nothing.
std::optional<Value> named_moment(std::string_view text, DataType type, absl::Time now,
                                  absl::TimeZone zone);

}  // namespace graft
