// Functions that truncate to a unit of time, or count in one.

#include <absl/strings/match.h>

#include <cmath>
#include <optional>

#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/datetime/clock.h"
#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

// One of the three is not 0.
struct TimeUnit {
  int64_t months = 0;
  int64_t days = 0;
  int64_t micros = 0;
};

[[gnu::noinline]] std::optional<TimeUnit> find_time_unit(std::string_view name) {
  static constexpr std::pair<std::string_view, TimeUnit> units[] = {
      {"year", {.months = 12}},
      {"yyyy", {.months = 12}},
      {"yy", {.months = 12}},
      {"quarter", {.months = 3}},
      {"month", {.months = 1}},
      {"mon", {.months = 1}},
      {"mm", {.months = 1}},
      {"week", {.days = 7}},
      {"day", {.days = 1}},
      {"dd", {.days = 1}},
      {"hour", {.micros = micros_per_hour}},
      {"minute", {.micros = micros_per_minute}},
      {"second", {.micros = micros_per_second}},
      {"millisecond", {.micros = 1000}},
      {"microsecond", {.micros = 1}}};
  for (const auto& [spelling, unit] : units) {
    if (absl::EqualsIgnoreCase(name, spelling)) return unit;
  }
  return std::nullopt;
}

// The base of a kernel that is given a unit's name, which is usually a constant.
template <size_t Index>
struct WithUnit {
  explicit WithUnit(const Binding& binding) {
    const Value* name = constant_value(binding.arguments[Index]);
    constant = name ? find_time_unit(name->bytes()) : std::nullopt;
  }
  std::optional<TimeUnit> unit_of(std::string_view name) const {
    return constant ? constant : find_time_unit(name);
  }

  std::optional<TimeUnit> constant;
};

inline int64_t first_day_of(TimeUnit unit, int64_t days) {
  if (unit.months == 0) return unit.days == 7 ? days - weekday(days) : days;
  const CivilDate date = civil_date(days);
  const int32_t month = date.month - (date.month - 1) % static_cast<int32_t>(unit.months);
  return days_since_epoch({date.year, month, 1});
}

struct TruncateDate : WithUnit<1> {
  static constexpr bool gives_null = true;
  using WithUnit::WithUnit;

  Status operator()(int32_t& out, int32_t date, std::string_view name) const {
    const auto unit = unit_of(name);
    if (!unit || (unit->months == 0 && unit->days != 7)) return Status::null;
    out = static_cast<int32_t>(first_day_of(*unit, date));
    return Status::ok;
  }
};

struct TruncateTimestamp : WithUnit<0> {
  static constexpr bool gives_null = true;

  explicit TruncateTimestamp(const Binding& binding)
      : WithUnit(binding), clock(binding.settings.time_zone()) {}

  Status operator()(int64_t& out, std::string_view name, int64_t instant) const {
    const auto unit = unit_of(name);
    if (!unit) return Status::null;
    const int64_t local = clock.to_local(instant);
    const Int128 start = unit->micros != 0
                             ? Int128{local} - floor_modulo(local, unit->micros)
                             : Int128{first_day_of(*unit, day_of(local))} * micros_per_day;
    if (start < INT64_MIN) return Status::failed;
    const auto time = static_cast<int64_t>(start);
    const bool within_day = unit->micros != 0 || unit->days == 1;
    out = within_day ? clock.from_local(time, instant) : clock.from_local(time);
    return Status::ok;
  }
  static Error error(const Failure& failure) { return overflow("date_trunc", failure); }

  Clock clock;
};

// The parser gives these two their unit, as a constant.
struct CountsInUnit {
  explicit CountsInUnit(const Binding& binding)
      : unit(find_time_unit(constant_value(binding.arguments[0])->bytes()).value()),
        clock(argument_type(binding, 2), binding.settings) {}

  TimeUnit unit;
  Clock clock;
};

struct AddUnits : CountsInUnit {
  using CountsInUnit::CountsInUnit;

  Status operator()(int64_t& out, const StringRef& /*unit*/, int64_t count, int64_t instant) const {
    const Int128 amount = count;
    return clock.advance(out, instant, amount * unit.months, amount * unit.days,
                         amount * unit.micros)
               ? Status::ok
               : Status::failed;
  }
  static Error error(const Failure& failure) { return overflow("timestampadd", failure); }
};

// Whole units, on the clock on the wall.
struct CountUnits : CountsInUnit {
  using CountsInUnit::CountsInUnit;

  Status operator()(int64_t& out, const StringRef& /*unit*/, int64_t from, int64_t to) const {
    from = clock.to_local(from);
    to = clock.to_local(to);
    if (unit.months == 0) {
      const Int128 count = (Int128{to} - from) / (unit.days * micros_per_day + unit.micros);
      out = static_cast<int64_t>(count);
      return out == count ? Status::ok : Status::failed;
    }
    out = (place_in_months(to) - place_in_months(from)) / month_span / unit.months;
    return Status::ok;
  }
  static Error error(const Failure& failure) { return overflow("timestampdiff", failure); }

  // As if all months were equally long, and longer than any is.
  static constexpr int64_t month_span = 32 * micros_per_day;
  static Int128 place_in_months(int64_t local) {
    const CivilDate date = civil_date(day_of(local));
    return Int128{date.year * 12 + date.month} * month_span + date.day * micros_per_day +
           floor_modulo(local, micros_per_day);
  }
};

// Whole months between the same days or the last days of two months. Else a month has 31 days.
struct MonthsBetween {
  explicit MonthsBetween(const Binding& binding)
      : clock(binding.settings.time_zone()), has_flag(binding.arguments.size() == 3) {}

  Status operator()(double& out, int64_t end, int64_t start, Variadic<bool> rounds) const {
    const int32_t end_day = day_of(clock.to_local(end));
    const int32_t start_day = day_of(clock.to_local(start));
    const CivilDate a = civil_date(end_day);
    const CivilDate b = civil_date(start_day);
    out = static_cast<double>((a.year - b.year) * 12 + a.month - b.month);
    const auto is_last = [](CivilDate date) {
      return date.day == days_in_month(date.year, date.month);
    };
    if (a.day == b.day || (is_last(a) && is_last(b))) return Status::ok;
    const int64_t seconds = (a.day - b.day) * int64_t{86'400} + second_of_day(end, end_day) -
                            second_of_day(start, start_day);
    out += static_cast<double>(seconds) / (31 * 86'400);
    if (!has_flag || rounds[0]) out = std::floor(out * 1e8 + 0.5) / 1e8;
    return Status::ok;
  }

  int64_t second_of_day(int64_t instant, int32_t day) const {
    return (instant - clock.from_local(day * micros_per_day)) / micros_per_second;
  }

  Clock clock;
  bool has_flag;
};

namespace {

using enum TypeId;

void check_unit(const Arguments& arguments) {
  arguments.expect_count(3);
  const std::string& name = arguments.constant(0, string).bytes();
  if (find_time_unit(name)) return;
  throw Error("INVALID_PARAMETER_VALUE.DATETIME_UNIT",
              fmt::format("`{}` cannot count in {}.", arguments.function(), name));
}

Signature resolve_add(const Arguments& arguments) {
  check_unit(arguments);
  const DataType time = arguments.type(2).is(timestamp_ntz) ? timestamp_ntz : timestamp;
  return {.parameters = arguments.as({string, bigint, time}), .result = time};
}

Signature resolve_difference(const Arguments& arguments) {
  check_unit(arguments);
  const bool local = arguments.type(1).is(timestamp_ntz) && arguments.type(2).is(timestamp_ntz);
  const DataType time = local ? timestamp_ntz : timestamp;
  return {.parameters = arguments.as({string, time, time}), .result = bigint};
}

}  // namespace

void define_time_units(Module& module) {
  define_function<TruncateDate>(module, {"trunc"}, {date, string}, date);
  define_function<TruncateTimestamp>(module, {"date_trunc"}, {string, timestamp}, timestamp);
  define_function(module, {"timestampadd"}, resolve_add, kernel_of<AddUnits>);
  define_function(module, {"timestampdiff"}, resolve_difference, kernel_of<CountUnits>);
  define_function(
      module, {"months_between"},
      fixed_signature(
          {.parameters = {timestamp, timestamp, boolean}, .result = float64, .can_fail = false}, 1),
      kernel_of<MonthsBetween>);
}

}  // namespace graft::functions
