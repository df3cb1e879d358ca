#pragma once

// A zone's offset from UTC in seconds, several times faster than Abseil finds it.

#include <absl/time/time.h>

#include <cstdint>

namespace graft {

// At the instant that is so many seconds after 1970.
int32_t offset_at(absl::TimeZone zone, int64_t seconds);
// When a clock on the wall shows so many seconds after 1970. For a time that a change of offset
// skips or repeats, it is the offset from before the change.
int32_t offset_of_local(absl::TimeZone zone, int64_t seconds);

}  // namespace graft
