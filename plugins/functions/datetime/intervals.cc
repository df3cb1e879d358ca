// Functions that make intervals, and the arithmetic of calendar intervals.

#include "graft/plugins/functions/datetime/intervals.h"

#include <array>
#include <cmath>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/plugins/functions/datetime/dates.h"
#include "graft/plugins/functions/datetime/prepared.h"
#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

inline Status store_interval(StringRef& out, Arena& arena, Int128 months, Int128 days,
                             Int128 micros) {
  const CalendarInterval interval{static_cast<int32_t>(months), static_cast<int32_t>(days),
                                  static_cast<int64_t>(micros)};
  out = arena.copy(interval.bytes());
  const bool fits = interval.months == months && interval.days == days && interval.micros == micros;
  return fits ? Status::ok : Status::failed;
}

// The base of a kernel whose arguments are amounts of units, and 0 where they are left out.
struct FromAmounts {
  static constexpr bool plain = true;

  explicit FromAmounts(const Binding& binding) : count(binding.arguments.size()) {}

  Int128 amount(Variadic<int32_t> in, size_t i) const { return i < count ? in[i] : 0; }
  // Hours, minutes and seconds.
  Int128 micros(Variadic<int32_t> in, size_t i) const {
    return amount(in, i) * micros_per_hour + amount(in, i + 1) * micros_per_minute +
           (i + 2 < count ? argument_as<int64_t>(in, i + 2) : 0);
  }

  size_t count;
};

struct MakeMonths : FromAmounts {
  using FromAmounts::FromAmounts;

  Status operator()(int32_t& out, Variadic<int32_t> in) const {
    return __builtin_add_overflow(amount(in, 0) * 12, amount(in, 1), &out) ? Status::failed
                                                                           : Status::ok;
  }
  static Error error(const Failure& failure) { return overflow("make_ym_interval", failure); }
};

struct MakeDuration : FromAmounts {
  using FromAmounts::FromAmounts;

  Status operator()(int64_t& out, Variadic<int32_t> in) const {
    return __builtin_add_overflow(amount(in, 0) * micros_per_day, micros(in, 1), &out)
               ? Status::failed
               : Status::ok;
  }
  static Error error(const Failure& failure) { return overflow("make_dt_interval", failure); }
};

struct MakeCalendarInterval : FromAmounts {
  using FromAmounts::FromAmounts;

  Status operator()(StringRef& out, Arena& arena, Variadic<int32_t> in) const {
    return store_interval(out, arena, amount(in, 0) * 12 + amount(in, 1),
                          amount(in, 2) * 7 + amount(in, 3), micros(in, 4));
  }
  static Error error(const Failure& failure) { return overflow("make_interval", failure); }
};

// The base of a kernel for an operator. `at` is where its calendar interval is.
struct CalendarOperator {
  CalendarInterval interval(Variadic<std::string_view> in) const {
    return CalendarInterval::from_bytes(in[at]);
  }
  int sign() const { return op == Operator::subtract ? -1 : 1; }
  Error error(const Failure& failure) const { return overflow(spelling(op), failure); }

  Operator op;
  size_t at;
};

struct AddCalendarIntervals : CalendarOperator {
  Status operator()(StringRef& out, Arena& arena, Variadic<std::string_view> in) const {
    const auto a = CalendarInterval::from_bytes(in[0]);
    const auto b = CalendarInterval::from_bytes(in[1]);
    const Int128 by = sign();
    return store_interval(out, arena, a.months + by * b.months, a.days + by * b.days,
                          a.micros + by * b.micros);
  }
};

// A fraction of a month is lost; one of a day becomes microseconds.
struct ScaleCalendarInterval : CalendarOperator {
  Status operator()(StringRef& out, Arena& arena, Variadic<std::string_view> in) const {
    const double number = argument_as<double>(in, 1 - at);
    const auto scaled = [&](auto part) {
      const auto x = static_cast<double>(part);
      return op == Operator::divide ? x / number : x * number;
    };
    const CalendarInterval given = interval(in);
    const double months = scaled(given.months);
    const double days = scaled(given.days);
    const double micros = scaled(given.micros) + (days - std::trunc(days)) * micros_per_day;
    if (!(std::abs(months) + std::abs(days) + std::abs(micros) < 0x1p64)) return Status::failed;
    return store_interval(out, arena, static_cast<Int128>(months), static_cast<Int128>(days),
                          static_cast<Int128>(std::floor(micros + 0.5)));
  }
  Error error(const Failure& failure) const {
    if (op != Operator::divide || failure.arguments[1].real() != 0) {
      return CalendarOperator::error(failure);
    }
    return {"INTERVAL_DIVIDED_BY_ZERO", "An interval cannot be divided by zero."};
  }
};

struct AddCalendarToDate : CalendarOperator {
  Status operator()(int32_t& out, Variadic<std::string_view> in) const {
    const CalendarInterval by = interval(in);
    if (by.micros != 0) return Status::failed;
    const int64_t moved = add_months(argument_as<int32_t>(in, 1 - at), int64_t{by.months} * sign());
    return narrow_date(out, moved + int64_t{by.days} * sign());
  }
  Error error(const Failure& failure) const {
    if (CalendarInterval::from_bytes(failure.arguments[at].bytes()).micros == 0) {
      return CalendarOperator::error(failure);
    }
    return {"INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION",
            "A date moves only by months and days. Cast it to TIMESTAMP to move it by less."};
  }
};

struct AddCalendarToTimestamp : CalendarOperator {
  Status operator()(int64_t& out, Variadic<std::string_view> in) const {
    const CalendarInterval by = interval(in);
    const Int128 way = sign();
    return clock.advance(out, argument_as<int64_t>(in, 1 - at), way * by.months, way * by.days,
                         way * by.micros)
               ? Status::ok
               : Status::failed;
  }

  Clock clock;
};

std::optional<Signature> resolve_calendar_arithmetic(Operator op, DataType left, DataType right) {
  const DataType calendar = CalendarInterval::type();
  const bool leads = left == calendar;
  DataType other = leads ? right : left;
  DataType result = calendar;
  if (op == Operator::multiply || (op == Operator::divide && leads)) {
    if (!other.is_numeric() && !other.is(TypeId::string) && !other.is(TypeId::null)) return {};
    other = TypeId::float64;
  } else if (op != Operator::add && op != Operator::subtract) {
    return {};
  } else if (other == calendar || other.is(TypeId::null)) {
    other = calendar;
  } else if ((other.is_datetime() || other.is(TypeId::string)) && (op == Operator::add || !leads)) {
    result = other;
  } else {
    return {};
  }
  return Signature{.parameters = {leads ? calendar : other, leads ? other : calendar},
                   .result = result};
}

KernelPtr bind_calendar_arithmetic(Operator op, const Binding& binding) {
  const CalendarOperator base{op, is_calendar_interval(argument_type(binding, 0)) ? 0U : 1U};
  const DataType other = argument_type(binding, 1 - base.at);
  if (other.is_floating()) return make_kernel(binding, ScaleCalendarInterval{base});
  if (other.is(TypeId::date)) return make_kernel(binding, AddCalendarToDate{base});
  if (!other.is_datetime()) return make_kernel(binding, AddCalendarIntervals{base});
  return make_kernel(binding, AddCalendarToTimestamp{base, Clock(other, binding.settings)});
}

void define_intervals(Module& module) {
  const auto amounts = [](size_t whole, bool has_seconds, DataType result) {
    std::vector<DataType> parameters(whole, TypeId::integer);
    if (has_seconds) parameters.push_back(DataType::decimal(18, 6));
    return fixed_signature({.parameters = parameters, .result = result}, parameters.size());
  };
  define_function(module, {"make_ym_interval"}, amounts(2, false, TypeId::year_month_interval),
                  kernel_of<MakeMonths>);
  define_function(module, {"make_dt_interval"}, amounts(3, true, TypeId::day_time_interval),
                  kernel_of<MakeDuration>);
  const Resolve calendar = amounts(6, true, CalendarInterval::type());
  define_function(module, {"make_interval"}, calendar, kernel_of<MakeCalendarInterval>);
  define_try_function(module, {"try_make_interval"}, calendar, kernel_of<MakeCalendarInterval>);
}

}  // namespace graft::functions
