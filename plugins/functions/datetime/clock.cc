#include "graft/plugins/functions/datetime/clock.h"

namespace graft::functions {

Clock::Clock(DataType type, const Settings& settings)
    : Clock(type.is(TypeId::timestamp) ? settings.time_zone() : absl::UTCTimeZone()) {}

Clock::Clock(absl::TimeZone zone) : zone_(zone) {
  absl::TimeZone::CivilTransition transition;
  fixed_ = !zone_.NextTransition(absl::InfinitePast(), &transition);
  offset_ = offset_at(0);
}

int64_t Clock::offset_at(int64_t instant) const noexcept {
  const absl::Time time = absl::FromUnixSeconds(floor_divide(instant, micros_per_second));
  return zone_.At(time).offset * micros_per_second;
}

int64_t Clock::offset_of_local(int64_t local) const noexcept {
  const int64_t seconds = floor_divide(local, micros_per_second);
  const absl::Time time = zone_.At(absl::CivilSecond(1970) + seconds).pre;
  return (seconds - absl::ToUnixSeconds(time)) * micros_per_second;
}

}  // namespace graft::functions
