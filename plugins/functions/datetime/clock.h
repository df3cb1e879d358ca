#pragma once

#include <absl/time/time.h>

#include <cstdint>

#include "graft/algebra/data/calendar.h"
#include "graft/algebra/data/type.h"
#include "graft/algebra/interfaces/settings.h"

namespace graft::functions {

// Between the values of a type and the microseconds that a clock on the wall shows for them: the
// session's zone for a timestamp, and no shift for other types.
class Clock {
 public:
  Clock(DataType type, const Settings& settings);
  explicit Clock(absl::TimeZone zone);

  int64_t to_local(int64_t instant) const {
    return shifted(instant, fixed_ ? offset_ : offset_at(instant));
  }
  // A time that a change of offset skipped moves ahead. Of one that came twice, it takes the first.
  int64_t from_local(int64_t local) const {
    return shifted(local, fixed_ ? -offset_ : -offset_of_local(local));
  }
  // The same for a time that was reached from `instant`, whose offset it keeps if it can.
  int64_t from_local(int64_t local, int64_t instant) const {
    const int64_t kept = shifted(local, instant - to_local(instant));
    return fixed_ || to_local(kept) == local ? kept : from_local(local);
  }

  // Months, then days, move the clock on the wall, and microseconds the instant. False on overflow.
  bool advance(int64_t& out, int64_t instant, Int128 months, Int128 days, Int128 micros) const {
    if (months < INT32_MIN || months > INT32_MAX) return false;
    if (months != 0) {
      const int32_t day = day_of(to_local(instant));
      if (!move_days(instant, add_months(day, static_cast<int64_t>(months)) - day)) return false;
    }
    return (days == 0 || move_days(instant, days)) &&
           !__builtin_add_overflow(instant, micros, &out);
  }

 private:
  bool move_days(int64_t& instant, Int128 days) const {
    int64_t local = 0;
    if (__builtin_add_overflow(to_local(instant), days * micros_per_day, &local)) return false;
    instant = from_local(local, instant);
    return true;
  }
  // Stops at the ends of the range.
  static int64_t shifted(int64_t micros, int64_t offset) {
    int64_t sum = 0;
    return __builtin_add_overflow(micros, offset, &sum) ? micros : sum;
  }
  [[gnu::pure]] int64_t offset_at(int64_t instant) const noexcept;
  [[gnu::pure]] int64_t offset_of_local(int64_t local) const noexcept;

  absl::TimeZone zone_;
  int64_t offset_ = 0;
  bool fixed_ = true;
};

}  // namespace graft::functions
