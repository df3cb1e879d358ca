#pragma once

// Intervals that are written as amounts of units: `1 day -2 hours`.

#include <array>
#include <optional>
#include <string_view>

#include "graft/algebra/data/calendar_interval.h"

namespace graft {

struct NamedUnit {
  std::string_view name;
  IntervalUnit field;
  int64_t size;  // in months, days or microseconds
};

// By its name, in the singular or the plural.
const NamedUnit* find_interval_unit(std::string_view word);

struct UnitSum {
  // These give false for a malformed amount, and for a sum that grows too large.
  bool add(bool negative, std::string_view amount, const NamedUnit& unit);
  bool add_all(std::string_view text);

  CalendarInterval total;
  // The largest and the smallest unit so far.
  IntervalUnit first = IntervalUnit::second;
  IntervalUnit last = IntervalUnit::year;
};

}  // namespace graft
