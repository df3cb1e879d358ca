#pragma once

// What the date functions share with the operators on dates.

#include "graft/algebra/data/calendar.h"
#include "graft/algebra/interfaces/function.h"

namespace graft::functions {

inline Status narrow_date(int32_t& out, int64_t days) {
  out = static_cast<int32_t>(days);
  return out == days ? Status::ok : Status::failed;
}

// As in Spark, days wrap around at the ends of the range, five million years away.
template <int Sign>
struct AddDays {
  Status operator()(int32_t& out, int32_t date, int32_t days) const {
    out = static_cast<int32_t>(date + int64_t{days} * Sign);
    return Status::ok;
  }
};

}  // namespace graft::functions
