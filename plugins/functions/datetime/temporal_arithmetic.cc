// The arithmetic operators on dates, timestamps and intervals.

#include <algorithm>
#include <cmath>
#include <optional>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/algebra/data/coercion.h"
#include "graft/plugins/functions/casts/cast.h"
#include "graft/plugins/functions/datetime/clock.h"
#include "graft/plugins/functions/datetime/dates.h"
#include "graft/plugins/functions/datetime/intervals.h"
#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/numbers/exact.h"
#include "graft/plugins/functions/numbers/operators.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

// The kernels below take their two operands in either order, as `interval + date` is allowed too.
template <class First, class Second>
struct Operands {
  Operands(Slots slots, size_t row, size_t swapped)
      : first(Variadic<First>{slots, row}[swapped]),
        second(Variadic<Second>{slots, row}[1 - swapped]) {}

  First first;
  Second second;
};

struct Shift {
  Error error(const Failure& failure) const { return overflow(sign > 0 ? "+" : "-", failure); }

  int64_t sign;
  size_t swapped;
};

// Interval is int32_t for months, and int64_t for microseconds.
template <class Interval>
struct ShiftDate : Shift {
  static constexpr bool plain = true;

  Status operator()(int32_t& out, Variadic<int32_t> in) const {
    const auto [date, interval] = Operands<int32_t, Interval>(in.slots, in.row, swapped);
    if constexpr (sizeof(Interval) == sizeof(int32_t)) {
      return narrow_date(out, add_months(date, interval * sign));
    }
    return narrow_date(out, date + interval / micros_per_day * sign);
  }
};

// Months and days move the clock on the wall, and what is less than a day moves the instant.
template <class Interval>
struct ShiftTimestamp : Shift {
  Status operator()(int64_t& out, Variadic<int64_t> in) const {
    const auto [instant, interval] = Operands<int64_t, Interval>(in.slots, in.row, swapped);
    const bool fits = sizeof(Interval) == sizeof(int32_t)
                          ? clock.advance(out, instant, interval * sign, 0, 0)
                          : clock.advance(out, instant, 0, interval / micros_per_day * sign,
                                          interval % micros_per_day * sign);
    return fits ? Status::ok : Status::failed;
  }

  Clock clock;
};

struct SubtractDates {
  Status operator()(int64_t& out, int32_t a, int32_t b) const {
    const bool overflowed = __builtin_mul_overflow(int64_t{a} - b, micros_per_day, &out);
    return overflowed ? Status::failed : Status::ok;
  }
  static Error error(const Failure& failure) { return overflow("-", failure); }
};

struct SubtractTimestamps {
  explicit SubtractTimestamps(const Binding& binding)
      : clock(argument_type(binding, 0), binding.settings) {}

  Status operator()(int64_t& out, int64_t a, int64_t b) const {
    const bool overflowed = __builtin_sub_overflow(clock.to_local(a), clock.to_local(b), &out);
    return overflowed ? Status::failed : Status::ok;
  }
  static Error error(const Failure& failure) { return overflow("-", failure); }

  Clock clock;
};

template <Operator Op, class Interval, class Number>
struct ScaleInterval {
  static constexpr bool plain = true;

  Status operator()(Interval& out, Variadic<Interval> in) const {
    const auto [interval, number] = Operands<Interval, Number>(in.slots, in.row, swapped);
    if (Op == Operator::divide && number == 0) return Status::failed;
    Int128 result = 0;
    if constexpr (std::floating_point<Number>) {
      const auto x = static_cast<double>(interval);
      const double rounded = std::round(Op == Operator::divide ? x / number : x * number);
      if (!(rounded >= -0x1p63 && rounded < 0x1p63)) return Status::failed;
      result = static_cast<int64_t>(rounded);
    } else if constexpr (Op == Operator::divide) {
      result = wide_divide(interval, scale, number, 0, Rounding::half_up);
    } else {
      result = wide_multiply(interval, number, scale);
    }
    out = static_cast<Interval>(result);
    return out == result ? Status::ok : Status::failed;
  }
  static Error error(const Failure& failure) {
    return Op == Operator::divide ? division_error("/", failure) : overflow("*", failure);
  }

  uint32_t swapped;
  int32_t scale;
};

namespace {

using enum TypeId;

bool is_timestamp(DataType type) { return type.is(timestamp) || type.is(timestamp_ntz); }
bool is_untyped(DataType type) { return type.is(string) || type.is(null); }
DataType whole_days() { return DataType::interval(IntervalUnit::day, IntervalUnit::day); }

Signature signature_of(DataType left, DataType right, DataType result, bool can_fail = true) {
  return {.parameters = {left, right}, .result = result, .can_fail = can_fail};
}

// `left + right` or `left - right`, where `right` says how far to move.
std::optional<Signature> resolve_shift(DataType left, DataType right) {
  if (left.is(date) && right.is_integral() && !right.is(bigint)) {
    return signature_of(date, integer, date, false);
  }
  if (left.is_interval() && right.is(null)) right = left;
  if (left.is_datetime() && right.is(null)) right = day_time_interval;
  if (!right.is_interval()) return std::nullopt;
  if (left.is(null)) left = right;
  if (left.id() == right.id()) {
    const DataType both = common_type(left, right);
    return signature_of(both, both, both);
  }
  if (left.is(date) && right.is(day_time_interval) && right != whole_days()) left = timestamp;
  if (left.is_datetime() || (left.is(string) && right.is(day_time_interval))) {
    return signature_of(left, right, left);
  }
  return std::nullopt;
}

std::optional<Signature> resolve_difference(DataType left, DataType right) {
  if (is_untyped(left)) left = right;
  if (is_untyped(right)) right = left;
  if (!left.is_datetime() || !right.is_datetime()) return std::nullopt;
  if (left.is(date) && right.is(date)) return signature_of(date, date, whole_days());
  const DataType both = is_timestamp(left) && is_timestamp(right) ? common_type(left, right)
                                                                  : (left.is(date) ? right : left);
  return signature_of(both, both, day_time_interval);
}

std::optional<Signature> resolve_scaling(DataType interval, DataType number) {
  if (!interval.is_interval() || !(number.is_numeric() || is_untyped(number))) return std::nullopt;
  if (!number.is(decimal)) number = number.is_integral() ? bigint : float64;
  return signature_of(interval, number, interval.id());
}

std::optional<Signature> either_way(std::optional<Signature> (*resolve)(DataType, DataType),
                                    DataType left, DataType right) {
  if (auto signature = resolve(left, right)) return signature;
  auto signature = resolve(right, left);
  if (signature) std::ranges::reverse(signature->parameters);
  return signature;
}

std::optional<Signature> resolve(Operator op, DataType left, DataType right) {
  if (is_calendar_interval(left) || is_calendar_interval(right)) {
    return resolve_calendar_arithmetic(op, left, right);
  }
  switch (op) {
    case Operator::add:
      return either_way(resolve_shift, left, right);
    case Operator::subtract:
      if (auto difference = resolve_difference(left, right)) return difference;
      return resolve_shift(left, right);
    case Operator::multiply:
      return either_way(resolve_scaling, left, right);
    case Operator::divide:
      return resolve_scaling(left, right);
    case Operator::div:
      if (const DataType both = common_type(left, right); both && both.is_interval()) {
        return signature_of(both, both, bigint);
      }
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

template <Operator Op>
KernelPtr bind_scaling(const Binding& binding) {
  const uint32_t swapped = argument_type(binding, 1).is_interval() ? 1 : 0;
  const DataType number = argument_type(binding, 1 - swapped);
  return with_temporal(binding.result, [&]<class Interval>(Interval) {
    const auto bind = [&]<class Number>(Number) {
      return make_kernel(binding, ScaleInterval<Op, Interval, Number>{swapped, number.scale()});
    };
    return number.is_floating() ? bind(double{}) : with_decimal(number, bind);
  });
}

// A string plus an interval is read as a timestamp, moved, and written out again.
KernelPtr bind_text_shift(Operator op, const Binding& binding, size_t text) {
  const Expr instant = InputColumn(0U, timestamp);
  Exprs operands(binding.arguments.begin(), binding.arguments.end());
  operands[text] = instant;
  KernelPtr read = bind_cast({binding.arguments.subspan(text, 1), timestamp, binding.settings});
  KernelPtr shift = bind_temporal_arithmetic(op, {operands, timestamp, binding.settings});
  KernelPtr write = bind_cast({{&instant, 1}, string, binding.settings});
  return column_kernel([=](std::span<const Column> arguments, size_t rows) {
    std::array<Column, 2> columns = {arguments[0], arguments[1]};
    columns[text] = read->run(arguments.subspan(text, 1), rows);
    const Column moved = shift->run(columns, rows);
    return write->run({&moved, 1}, rows);
  });
}

}  // namespace

Signature resolve_temporal_arithmetic(Operator op, const Arguments& arguments) {
  auto signature = resolve(op, arguments.type(0), arguments.type(1));
  if (!signature) arguments.reject_all("BINARY_OP_DIFF_TYPES");
  return *std::move(signature);
}

KernelPtr bind_temporal_arithmetic(Operator op, const Binding& binding) {
  if (binding.result.is(string)) {
    return bind_text_shift(op, binding, argument_type(binding, 0).is(string) ? 0 : 1);
  }
  if (std::ranges::any_of(binding.arguments, is_calendar_interval, type_of)) {
    return bind_calendar_arithmetic(op, binding);
  }
  if (op == Operator::multiply) return bind_scaling<Operator::multiply>(binding);
  if (op == Operator::divide) return bind_scaling<Operator::divide>(binding);
  if (binding.result.is_interval()) {
    if (argument_type(binding, 0).is(date)) return kernel_of<SubtractDates>(binding);
    return kernel_of<SubtractTimestamps>(binding);
  }
  const Shift shift{.sign = op == Operator::add ? 1 : -1,
                    .swapped = argument_type(binding, 0) == binding.result ? 0U : 1U};
  const DataType distance = argument_type(binding, 1 - shift.swapped);
  if (distance.is(integer)) {
    return op == Operator::add ? kernel_of<AddDays<1>>(binding) : kernel_of<AddDays<-1>>(binding);
  }
  return with_temporal(distance, [&]<class Interval>(Interval) {
    if (binding.result.is(date)) return make_kernel(binding, ShiftDate<Interval>{shift});
    return make_kernel(binding,
                       ShiftTimestamp<Interval>{shift, {binding.result, binding.settings}});
  });
}

}  // namespace graft::functions
