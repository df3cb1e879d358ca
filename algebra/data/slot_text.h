#pragma once

// The conversions of text.h for inner loops, with no Value and no std::string on the way.

#include <absl/time/time.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "graft/algebra/data/type.h"

namespace graft {

// Room for what any one of these writes. Each gives the end of its text.
using TextRoom = std::array<char, 64>;

char* write_real(char* out, double value);
char* write_real(char* out, float value);
char* write_decimal(char* out, Int128 unscaled, int scale);
char* write_date(char* out, int64_t days);
char* write_timestamp(char* out, int64_t microseconds, absl::TimeZone zone);
char* write_timestamp_ntz(char* out, int64_t microseconds);

// Whether the type is an integer, a decimal, a date or a timestamp, and not user-defined.
bool can_write_stored(DataType type);
// For such a type, as cast_text().
char* write_stored(char* out, Int128 stored, DataType type, absl::TimeZone zone);

// For any type that is stored as an integer, as parse_value().
std::optional<Int128> parse_stored(std::string_view text, DataType type, absl::TimeZone zone);

}  // namespace graft
