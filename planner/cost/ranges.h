#pragma once

// What is left of a column once its values must lie in a range, and of the columns that rise with
// it.

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>

#include "graft/algebra/interfaces/strategy.h"

namespace graft::planner {

// Keeps the values from `min` to `max` of a column that has a range. Returns the share of its rows
// that have them, among those that are not NULL: at least that of one value.
double narrow(ColumnEstimate& column, double min, double max);

// Consecutive rows of a table: all between the sample's rows `begin - 1` and `end`. One year of a
// calendar is such a stretch, and so has a narrow range of keys, of weeks and of dates.
struct Stretch {
  size_t begin = 0;
  size_t end = std::numeric_limits<size_t>::max();

  Stretch operator&(Stretch other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  // Whether it leaves out enough of the table to matter.
  bool is_short(size_t sample_rows) const;
};

// Where a column's range lies in its table. Absent unless the table is sorted by it, and the range
// is a small part of the whole.
std::optional<Stretch> stretch_of(const ColumnEstimate& column);
// Narrows a column of that table, whose rows are all in the stretch, if it is sorted by that too.
void confine(ColumnEstimate& column, Stretch stretch);

}  // namespace graft::planner
