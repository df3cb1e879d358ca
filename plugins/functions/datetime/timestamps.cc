// Functions that make timestamps from their fields, and move them between zones.

#include <vector>

#include "graft/plugins/functions/casts/cast.h"
#include "graft/plugins/functions/datetime/prepared.h"
#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/nulls.h"
#include "graft/plugins/functions/numbers/exact.h"

namespace graft::functions {

// Year, month, day, hour, minute, seconds in microseconds, and perhaps a zone. Second 60 is the
// start of the next minute.
struct MakeTimestamp {
  explicit MakeTimestamp(const Binding& binding)
      : zone(binding, 6, Clock(binding.result, binding.settings)) {}

  Status operator()(int64_t& out, Variadic<int32_t> in) const {
    const Clock* clock = zone.get(in.slots, in.row);
    const CivilDate date{in[0], in[1], in[2]};
    const int64_t hour = in[3];
    const int64_t minute = in[4];
    const int64_t micros = argument_as<int64_t>(in, 5);
    if (!clock || !is_valid(date) || hour < 0 || hour > 23 || minute < 0 || minute > 59 ||
        micros < 0 || micros > micros_per_minute) {
      return Status::failed;
    }
    const Int128 local = Int128{days_since_epoch(date)} * micros_per_day +
                         (hour * 60 + minute) * micros_per_minute + micros;
    if (!fits_int64(local)) return Status::failed;
    out = clock->from_local(static_cast<int64_t>(local));
    return Status::ok;
  }

  Error error(const Failure& failure) const {
    const auto& parts = failure.arguments;
    const int64_t micros = parts[5].integer();
    const bool leaps = micros > micros_per_minute && micros / micros_per_second == 60;
    return zone.error(failure).value_or(Error(
        leaps ? "INVALID_FRACTION_OF_SECOND" : "DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION",
        fmt::format("There is no timestamp with year {}, month {}, day {}, hour {}, minute {} "
                    "and second {}.",
                    parts[0].integer(), parts[1].integer(), parts[2].integer(), parts[3].integer(),
                    parts[4].integer(), describe(parts[5]))));
  }

  ZoneArgument zone;
};

// Reads a time on the clock of one zone, and gives what that of another shows then.
struct ChangeZone {
  Status operator()(int64_t& out, Variadic<int64_t> in) const {
    const Clock* clock = from.get(in.slots, in.row);
    if (!clock) return Status::failed;
    const int64_t instant = clock->from_local(in[time]);
    clock = to.get(in.slots, in.row);
    if (!clock) return Status::failed;
    out = clock->to_local(instant);
    return Status::ok;
  }
  Error error(const Failure& failure) const {
    const auto error = from.error(failure);
    return error ? *error : to.error(failure).value();
  }

  size_t time;
  ZoneArgument from;
  ZoneArgument to;
};

namespace {

using enum TypeId;

constexpr size_t absent = SIZE_MAX;

// The form with a date has a TIME second, for which only NULL can stand.
Signature resolve_from_date(TypeId result, const Arguments& arguments) {
  if (!arguments.type(0).is(null) && !arguments.type(0).is(string)) {
    if (!arguments.type(0).is(date)) arguments.reject(0, "DATE");
  }
  if (arguments.size() > 1 && !arguments.type(1).is(null)) arguments.reject(1, "TIME");
  return {.parameters = arguments.as({date, null, string}, 2), .result = result};
}

Signature resolve_make(TypeId result, const Arguments& arguments) {
  const size_t zones = result == timestamp ? 1 : 0;
  if (arguments.size() >= 2 - zones && arguments.size() <= 2 + zones) {
    return resolve_from_date(result, arguments);
  }
  std::vector<DataType> parameters(5, integer);
  parameters.push_back(DataType::decimal(16, 6));
  if (zones > 0) parameters.emplace_back(string);
  return {.parameters = arguments.as(std::move(parameters), zones), .result = result};
}

KernelPtr bind_make(const Binding& binding) {
  if (binding.arguments.size() >= 6) return kernel_of<MakeTimestamp>(binding);
  return binding.arguments.size() == 1 ? bind_cast(binding) : null_kernel(binding.result);
}

void define_utc_shift(Module& module, Names names, size_t from, size_t to) {
  define_function(
      module, names, fixed_signature({.parameters = {timestamp, string}, .result = timestamp}),
      [=](const Binding& binding) {
        const Clock utc(absl::UTCTimeZone());
        return make_kernel(binding, ChangeZone{0, {binding, from, utc}, {binding, to, utc}});
      });
}

Signature resolve_convert(const Arguments& arguments) {
  arguments.expect_count(2, 3);
  std::vector<DataType> parameters(arguments.size(), string);
  parameters.back() = timestamp_ntz;
  return {.parameters = arguments.as(std::move(parameters)), .result = timestamp_ntz};
}

KernelPtr bind_convert(const Binding& binding) {
  const size_t time = binding.arguments.size() - 1;
  const Clock session(binding.settings.time_zone());
  return make_kernel(
      binding,
      ChangeZone{time, {binding, time == 2 ? 0 : absent, session}, {binding, time - 1, session}});
}

}  // namespace

void define_timestamps(Module& module) {
  const Resolve zoned = std::bind_front(resolve_make, timestamp);
  const Resolve local = std::bind_front(resolve_make, timestamp_ntz);
  define_function(module, {"make_timestamp", "make_timestamp_ltz"}, zoned, bind_make);
  define_function(module, {"make_timestamp_ntz"}, local, bind_make);
  define_try_function(module, {"try_make_timestamp", "try_make_timestamp_ltz"}, zoned, bind_make);
  define_try_function(module, {"try_make_timestamp_ntz"}, local, bind_make);
  define_utc_shift(module, {"from_utc_timestamp"}, absent, 1);
  define_utc_shift(module, {"to_utc_timestamp"}, 1, absent);
  define_function(module, {"convert_timezone"}, resolve_convert, bind_convert);
}

}  // namespace graft::functions
