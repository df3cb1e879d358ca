// Casts among booleans, numbers, dates, timestamps and intervals.

#include <algorithm>
#include <cmath>

#include "graft/plugins/functions/casts/cast.h"
#include "graft/plugins/functions/datetime/clock.h"
#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/numbers/rescale.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

template <class T>
struct ToBoolean {
  Status operator()(bool& out, T x) const {
    out = x != 0;
    return Status::ok;
  }
};

template <class From, class To>
struct ToReal {
  Status operator()(To& out, From x) const {
    out = static_cast<To>(x);
    return Status::ok;
  }
};

template <class From, class To>
struct ScaledToReal {
  static constexpr bool plain = true;

  Status operator()(To& out, From x) const {
    // One division rounds correctly if both sides are exact.
    constexpr int64_t exact = int64_t{1} << 53;
    if (scale <= 22 && x <= exact && x >= -exact) [[likely]] {
      out = static_cast<To>(static_cast<double>(static_cast<int64_t>(x)) / divisor);
    } else {
      out = static_cast<To>(nearest_double(x, static_cast<int>(-scale)));
    }
    return Status::ok;
  }

  double divisor;
  int64_t scale;
};

template <class From, class To>
struct RealToInteger {
  static constexpr bool plain = true;

  Status operator()(To& out, From x) const {
    const double whole = std::trunc(x * factor);
    // The highest bigint is 2^63 as a double, which Spark therefore lets through.
    if (!(whole >= lowest<To> && whole <= static_cast<double>(highest<To>))) return Status::failed;
    out = whole == 0x1p63 ? highest<To> : static_cast<To>(whole);
    return Status::ok;
  }
  static Error error(const Failure& failure) { return cast_error(failure); }

  double factor;
};

template <class From, class To>
struct RealToDecimal {
  static constexpr bool plain = true;

  Status operator()(To& out, From x) const {
    if (!std::isfinite(x)) return Status::null;
    // Away from a tie, the digits need not be worked out.
    const double scaled = x * factor;
    const double nearest = std::nearbyint(scaled);
    Int128 unscaled = 0;
    if (std::abs(scaled) < 1e12 && std::abs(scaled - nearest) < 0.499) {
      unscaled = static_cast<int64_t>(nearest);
    } else {
      const auto [digits, exponent] = shortest_digits(x);
      unscaled = wide_shift(digits, exponent + static_cast<int>(scale), Rounding::half_up);
    }
    out = static_cast<To>(unscaled);
    return unscaled > largest || unscaled < -largest ? Status::failed : Status::ok;
  }
  static Error error(const Failure& failure) { return cast_error(failure); }

  Int128 largest;
  double factor;
  int64_t scale;
};

// As in Spark, seconds beyond the range give the first or the last timestamp.
struct SecondsToTimestamp {
  Status operator()(int64_t& out, int64_t seconds) const {
    out = static_cast<int64_t>(
        std::clamp<Int128>(Int128{seconds} * micros_per_second, lowest<int64_t>, highest<int64_t>));
    return Status::ok;
  }
};

// Among dates, timestamps and timestamps without a zone, by way of the last.
template <class From, class To>
struct MoveClock {
  explicit MoveClock(const Binding& binding)
      : from(argument_type(binding, 0), binding.settings), to(binding.result, binding.settings) {}

  Status operator()(To& out, From x) const {
    int64_t local = 0;
    if constexpr (sizeof(From) == sizeof(int64_t)) {
      local = from.to_local(x);
    } else if (__builtin_mul_overflow(x, micros_per_day, &local)) {
      return Status::failed;
    }
    if constexpr (sizeof(To) == sizeof(int64_t)) {
      out = to.from_local(local);
    } else {
      out = day_of(local);
    }
    return Status::ok;
  }
  static Error error(const Failure& failure) { return cast_error(failure); }

  Clock from;
  Clock to;
};

namespace {

// A timestamp, or an interval that ends in seconds, counts as seconds with six decimals.
int scale_of(DataType type) {
  const bool seconds = type.is(TypeId::timestamp) ||
                       (type.is_interval() && type.last_unit() == IntervalUnit::second);
  return seconds ? 6 : type.scale();
}

// What the stored integer of an interval is a multiple of.
int64_t step_of(DataType type) {
  if (!type.is_interval()) return 1;
  constexpr std::array<int64_t, 6> steps = {
      12, 1, micros_per_day, micros_per_hour, micros_per_minute, 1};
  return steps[static_cast<size_t>(type.last_unit())];
}

Scaling scaling_of(DataType from, DataType to) {
  if (from.is_interval() && to.is_interval()) {
    return {.divisor = step_of(to), .rounding = Rounding::toward_zero, .factor = step_of(to)};
  }
  Rounding rounding = Rounding::toward_zero;
  if (from.is(TypeId::timestamp)) rounding = Rounding::floor;
  // Spark rounds to months or microseconds, and shows only the whole units of a coarser interval.
  if (to.is(TypeId::decimal) || (to.is_interval() && step_of(to) == 1)) {
    rounding = Rounding::half_up;
  }
  Scaling scaling = Scaling::between(scale_of(from), scale_of(to), rounding);
  scaling.divisor *= step_of(from);
  scaling.factor *= step_of(to);
  return scaling;
}

KernelPtr bind_to_real(const Binding& binding, DataType from) {
  return with_real(binding.result, [&]<class To>(To) {
    const auto convert = [&]<class From>(From) { return kernel_of<ToReal<From, To>>(binding); };
    if (from.is_floating()) return with_real(from, convert);
    if (from.is_integral() || from.is(TypeId::boolean)) return with_integer(from, convert);
    const int scale = scale_of(from);
    return with_decimal(from, [&]<class From>(From) {
      return make_kernel(binding,
                         ScaledToReal<From, To>{static_cast<double>(power_of_ten(scale)), scale});
    });
  });
}

KernelPtr bind_from_real(const Binding& binding, DataType from) {
  const DataType to = binding.result;
  const auto factor = static_cast<double>(power_of_ten(scale_of(to)));
  return with_real(from, [&]<class From>(From) {
    if (!to.is(TypeId::decimal)) {
      return with_integer(
          to, [&]<class To>(To) { return make_kernel(binding, RealToInteger<From, To>{factor}); });
    }
    return with_decimal(to, [&]<class To>(To) {
      return make_kernel(binding,
                         RealToDecimal<From, To>{largest_unscaled(to), factor, to.scale()});
    });
  });
}

}  // namespace

KernelPtr bind_number_cast(const Binding& binding) {
  const DataType from = argument_type(binding, 0);
  const DataType to = binding.result;
  if (to.is(TypeId::boolean)) {
    return with_number(from, [&]<class T>(T) { return kernel_of<ToBoolean<T>>(binding); });
  }
  if (to.is_floating()) return bind_to_real(binding, from);
  if (from.is_floating()) return bind_from_real(binding, from);
  if (from.is_datetime() && to.is_datetime() && from.id() != to.id()) {
    if (from.is(TypeId::date)) return kernel_of<MoveClock<int32_t, int64_t>>(binding);
    if (to.is(TypeId::date)) return kernel_of<MoveClock<int64_t, int32_t>>(binding);
    return kernel_of<MoveClock<int64_t, int64_t>>(binding);
  }
  if (from.is(TypeId::bigint) && to.is(TypeId::timestamp)) {
    return kernel_of<SecondsToTimestamp>(binding);
  }
  return bind_rescale(binding, scaling_of(from, to));
}

}  // namespace graft::functions
