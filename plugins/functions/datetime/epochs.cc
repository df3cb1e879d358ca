// Counts since 1970, to dates and timestamps and back, and the current time.

#include "graft/plugins/functions/datetime/epochs.h"

#include <absl/time/clock.h>

#include <cmath>

#include "graft/algebra/data/calendar.h"
#include "graft/algebra/data/moments.h"
#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/numbers/exact.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

struct SameDays {
  Status operator()(int32_t& out, int32_t days) const {
    out = days;
    return Status::ok;
  }
};

template <int64_t Unit>
struct CountSinceEpoch {
  Status operator()(int64_t& out, int64_t micros) const {
    out = floor_divide(micros, Unit);
    return Status::ok;
  }
};

// The count times `factor`, over `divisor`, which has to leave nothing over.
template <class Count>
struct TimestampOfCount {
  static constexpr bool plain = true;

  Status operator()(int64_t& out, Count count) const {
    if (divisor != 1) {
      if (count % divisor != 0) return Status::failed;
      count /= divisor;
    }
    return __builtin_mul_overflow(count, static_cast<int64_t>(factor), &out) ? Status::failed
                                                                             : Status::ok;
  }
  static Error error(const Failure& failure) {
    return {"DATETIME_OVERFLOW",
            fmt::format("A timestamp cannot hold {}: it is too large, or finer than a microsecond.",
                        describe(failure.arguments[0]))};
  }

  Int128 factor;
  Int128 divisor = 1;
};

// As in Spark, it stops at the ends of the range.
struct TimestampOfSeconds {
  Status operator()(int64_t& out, double seconds) const {
    if (!std::isfinite(seconds)) return Status::null;
    const double micros = std::max(seconds * micros_per_second, -0x1p63);
    out = micros >= 0x1p63 ? INT64_MAX : static_cast<int64_t>(micros);
    return Status::ok;
  }
};

namespace {

using enum TypeId;

KernelPtr constant_kernel(Value value) {
  return column_kernel(
      [value = std::move(value)](auto, size_t rows) { return repeat(value, rows); });
}

// These take no implicit cast.
Resolve exactly(TypeId parameter, TypeId result) {
  return [=](const Arguments& arguments) {
    arguments.expect_count(1);
    const DataType type = arguments.type(0);
    if (!type.is(parameter) && !type.is(null)) arguments.reject(0, to_sql(parameter));
    return Signature{.parameters = {parameter}, .result = result, .can_fail = false};
  };
}

void define_timestamp_of(Module& module, Names names, int digits) {
  const bool in_seconds = digits == 6;
  const auto resolve = [in_seconds](const Arguments& arguments) {
    arguments.expect_count(1);
    DataType type = arguments.type(0);
    if (type.is_integral() || type.is(null)) {
      type = bigint;
    } else if (!in_seconds || !type.is_numeric()) {
      arguments.reject(0, in_seconds ? "a number" : "an integer");
    }
    if (type.is_floating()) type = float64;
    return Signature{.parameters = {type}, .result = timestamp, .gives_null = type.is_floating()};
  };
  define_function(module, names, resolve, [digits](const Binding& binding) {
    const DataType type = argument_type(binding, 0);
    if (type.is_floating()) return kernel_of<TimestampOfSeconds>(binding);
    const int shift = digits - type.scale();
    return with_decimal(type, [&]<class Count>(Count) {
      return make_kernel(binding, TimestampOfCount<Count>{power_of_ten(std::max(shift, 0)),
                                                          power_of_ten(std::max(-shift, 0))});
    });
  });
}

}  // namespace

KernelPtr bind_current_time(const Binding& binding) {
  return constant_kernel(moment_as(binding.result, absl::Now(), binding.settings.time_zone()));
}

void define_epochs(Module& module) {
  define_function(module, {"unix_date"}, exactly(date, integer), kernel_of<SameDays>);
  define_function<SameDays>(module, {"date_from_unix_date"}, {integer}, date);
  const Resolve count = exactly(timestamp, bigint);
  define_function(module, {"unix_seconds"}, count, kernel_of<CountSinceEpoch<micros_per_second>>);
  define_function(module, {"unix_millis"}, count, kernel_of<CountSinceEpoch<1000>>);
  define_function(module, {"unix_micros"}, count, kernel_of<CountSinceEpoch<1>>);
  define_timestamp_of(module, {"timestamp_seconds"}, 6);
  define_timestamp_of(module, {"timestamp_millis"}, 3);
  define_timestamp_of(module, {"timestamp_micros"}, 0);

  const auto giving = [](TypeId type) {
    return fixed_signature({.result = type, .can_fail = false});
  };
  define_function(module, {"current_timestamp", "now"}, giving(timestamp), bind_current_time);
  define_function(module, {"localtimestamp"}, giving(timestamp_ntz), bind_current_time);
  define_function(module, {"current_date", "curdate"}, giving(date), bind_current_time);
  define_function(module, {"current_timezone"}, giving(string), [](const Binding& binding) {
    return constant_kernel(binding.settings.get("spark.sql.session.timeZone").value_or("UTC"));
  });
}

}  // namespace graft::functions
