#include "graft/plugins/functions/datetime/clock.h"

#include "graft/algebra/data/zone_offsets.h"

namespace graft::functions {

Clock::Clock(DataType type, const Settings& settings)
    : Clock(type.is(TypeId::timestamp) ? settings.time_zone() : absl::UTCTimeZone()) {}

Clock::Clock(absl::TimeZone zone) : zone_(zone) {
  absl::TimeZone::CivilTransition transition;
  fixed_ = !zone_.NextTransition(absl::InfinitePast(), &transition);
  offset_ = offset_at(0);
}

int64_t Clock::offset_at(int64_t instant) const noexcept {
  return graft::offset_at(zone_, floor_divide(instant, micros_per_second)) * micros_per_second;
}

int64_t Clock::offset_of_local(int64_t local) const noexcept {
  return graft::offset_of_local(zone_, floor_divide(local, micros_per_second)) * micros_per_second;
}

}  // namespace graft::functions
