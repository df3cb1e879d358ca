#pragma once

// Values to text and back, as Spark's casts do it. Parsers trim white space, and give nothing for
// text that does not fit.

#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "graft/algebra/data/value.h"

namespace graft {

std::string format_real(double value);
std::string format_real(float value);
std::string format_decimal(Int128 unscaled, int scale);
std::string format_date(int32_t days);
std::string format_timestamp(int64_t microseconds, absl::TimeZone zone);

// CAST(value AS STRING), for any value but NULL.
std::string cast_text(const Value& value, absl::TimeZone zone);
// What `spark-sql` prints in a cell.
std::string display_text(const Value& value, absl::TimeZone zone);

std::optional<bool> parse_boolean(std::string_view text);
std::optional<int64_t> parse_integer(std::string_view text);
std::optional<double> parse_double(std::string_view text);
std::optional<float> parse_float(std::string_view text);
// Rounds half up to the scale; gives nothing if the result needs more than `precision` digits.
std::optional<Int128> parse_decimal(std::string_view text, int precision, int scale);
std::optional<int32_t> parse_date(std::string_view text);
// `zone` applies unless the text names its own.
std::optional<int64_t> parse_timestamp(std::string_view text, absl::TimeZone zone);
std::optional<int64_t> parse_timestamp_ntz(std::string_view text);
// The quoted part of an interval literal of this type (`1-2`, `3 04:05`), or the whole literal.
std::optional<int64_t> parse_interval(std::string_view text, DataType type);
// Any of the above, by type.
std::optional<Value> parse_value(std::string_view text, DataType type, absl::TimeZone zone);

// A region (`Europe/Paris`), `UTC`, `Z` or an offset (`+01:00`, `GMT-8`).
std::optional<absl::TimeZone> parse_time_zone(std::string_view text);

}  // namespace graft
