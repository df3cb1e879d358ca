#pragma once

// The type INTERVAL, which make_interval gives: months, days and microseconds, kept apart because
// none is a fixed number of the next. For that reason its values have no order.

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "graft/algebra/data/type.h"

namespace graft {

// Stored as a BINARY of these 16 bytes.
struct CalendarInterval {
  static constexpr std::string_view type_name = "interval";
  static DataType type() { return DataType::named(std::string(type_name), TypeId::binary); }

  static CalendarInterval from_bytes(std::string_view bytes) {
    CalendarInterval interval;
    bytes.copy(reinterpret_cast<char*>(&interval), sizeof interval);
    return interval;
  }
  std::string_view bytes() const { return {reinterpret_cast<const char*>(this), sizeof *this}; }

  int32_t months = 0;
  int32_t days = 0;
  int64_t micros = 0;
};

inline bool is_calendar_interval(DataType type) {
  return type.is(TypeId::binary) && type.user_name() == CalendarInterval::type_name;
}

// `1 years 2 months 25 days 7.5 seconds`.
std::string to_string(CalendarInterval interval);
// Amounts with units, after an optional `interval`.
std::optional<CalendarInterval> parse_calendar_interval(std::string_view text);

}  // namespace graft
