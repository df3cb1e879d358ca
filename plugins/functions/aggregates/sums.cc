// sum and avg. Integers, decimals and intervals add up exactly, with no check on the way, so the
// order of the rows changes neither the result nor whether it overflows.

#include <algorithm>

#include "graft/algebra/interfaces/accumulator.h"
#include "graft/plugins/functions/aggregates/adapters.h"
#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/numbers/exact.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

// What an exact total has to fit in.
struct ExactResult {
  static constexpr bool plain = true;

  explicit ExactResult(const Binding& binding)
      : largest(binding.result.is(TypeId::decimal) ? largest_unscaled(binding.result)
                                                   : highest<Int128>),
        added_scale(binding.result.scale() - argument_type(binding, 0).scale()) {}

  template <class Out>
  Status check(Out& out, Int128 value) const {
    out = static_cast<Out>(value);
    return out == value && value <= largest && value >= -largest ? Status::ok : Status::failed;
  }

  bool is_decimal() const { return largest != highest<Int128>; }

  Int128 largest;
  Int128 added_scale;
};

// For values of up to 64 bits.
template <class In, class Out>
struct NarrowSum : ExactResult {
  using ExactResult::ExactResult;

  // The total is `low + wraps * 2^64`, so that a row costs one addition and a branch that is seldom
  // taken.
  struct State {
    int64_t low;
    int64_t wraps : 56;
    uint64_t has_values : 8;
  };
  static void add(State& state, int64_t x) {
    if (__builtin_add_overflow(state.low, x, &state.low)) [[unlikely]] {
      state.wraps += x < 0 ? -1 : 1;
    }
  }
  void update(State& state, In x) const {
    add(state, x);
    state.has_values = 1;
  }
  void merge(State& into, const State& from) const {
    add(into, from.low);
    into.wraps += from.wraps;
    into.has_values |= from.has_values;
  }
  Status finish(Out& out, const State& state) const {
    if (!state.has_values) return Status::null;
    return check(out, state.low + Int128{state.wraps} * (Int128{1} << 64));
  }
  static Error error(const Failure& failure) { return overflow("sum", failure); }
};

// The total, and the number of values.
template <class In>
struct Totals {
  struct GRAFT_STATE State {
    Int128 total;
    int64_t count;
  };
  void update(State& state, In x) const {
    state.total += x;
    ++state.count;
  }
  void merge(State& into, const State& from) const {
    into.total += from.total;
    into.count += from.count;
  }
  static bool overflowed(const State&) { return false; }
};

// The same, with how often the total has wrapped around, upward less downward.
template <>
struct Totals<Int128> {
  struct GRAFT_STATE State {
    Int128 total;
    int64_t count;
    int64_t wraps;
  };
  static void add(State& state, Int128 x) {
    Int128 total = 0;
    if (__builtin_add_overflow(Int128{state.total}, x, &total)) [[unlikely]] {
      state.wraps += x < 0 ? -1 : 1;
    }
    state.total = total;
  }
  void update(State& state, Int128 x) const {
    add(state, x);
    ++state.count;
  }
  void merge(State& into, const State& from) const {
    add(into, from.total);
    into.count += from.count;
    into.wraps += from.wraps;
  }
  static bool overflowed(const State& state) { return state.wraps != 0; }
};

struct WideSum : ExactResult, Totals<Int128> {
  using ExactResult::ExactResult;

  Status finish(Int128& out, const State& state) const {
    if (state.count == 0) return Status::null;
    return overflowed(state) ? Status::failed : check(out, state.total);
  }
  static Error error(const Failure& failure) { return overflow("sum", failure); }
};

template <class In, class Out>
struct ExactAverage : ExactResult, Totals<In> {
  using ExactResult::ExactResult;

  Status finish(Out& out, const typename Totals<In>::State& state) const {
    if (state.count == 0) return Status::null;
    if (Totals<In>::overflowed(state)) return Status::failed;
    // As in Spark, intervals have no average unless their sum is one too.
    if (!is_decimal() && check(out, state.total) != Status::ok) {
      return Status::failed;
    }
    const auto shift = static_cast<int>(added_scale);
    return check(out, wide_divide(state.total, shift, state.count, 0, Rounding::half_up));
  }
  static Error error(const Failure& failure) { return overflow("avg", failure); }
};

template <class In>
struct IntegerAverage : Totals<In> {
  Status finish(double& out, const typename Totals<In>::State& state) const {
    if (state.count == 0) return Status::null;
    out = static_cast<double>(state.total) / static_cast<double>(state.count);
    return Status::ok;
  }
};

template <bool Average>
struct RealTotal {
  struct State {
    double total;
    int64_t count;
  };
  void update(State& state, double x) const { merge(state, {x, 1}); }
  void merge(State& into, const State& from) const {
    into.total += from.total;
    into.count += from.count;
  }
  Status finish(double& out, const State& state) const {
    if (state.count == 0) return Status::null;
    out = Average ? state.total / static_cast<double>(state.count) : state.total;
    return Status::ok;
  }
};

namespace {

DataType addend_type(const Arguments& arguments) {
  arguments.expect_count(1);
  if (arguments.type(0).is_interval()) return arguments.type(0);
  if (arguments.type(0).is(TypeId::timestamp)) return TypeId::float64;  // seconds since 1970
  const DataType type = arguments.as_number(0);
  return type.is_floating() ? TypeId::float64 : type;
}

DataType widened(DataType decimal, int digits, int scale) {
  return DataType::decimal(std::min(decimal.precision() + digits, DataType::max_precision),
                           std::min(decimal.scale() + scale, DataType::max_precision));
}

Signature resolve_sum(const Arguments& arguments) {
  const DataType type = addend_type(arguments);
  DataType result = type.is_integral() ? TypeId::bigint : type;
  if (type.is(TypeId::decimal)) result = widened(type, 10, 0);
  return {
      .parameters = {type}, .result = result, .gives_null = true, .can_fail = !type.is_floating()};
}

AccumulatorPtr bind_sum(const Binding& binding) {
  const DataType type = argument_type(binding, 0);
  if (type.is_floating()) return accumulator_of<RealTotal<false>>(binding);
  if (type.storage() == Storage::i128) return accumulator_of<WideSum>(binding);
  switch (binding.result.storage()) {
    case Storage::i32:
      return accumulator_of<NarrowSum<int32_t, int32_t>>(binding);
    case Storage::i128:
      return accumulator_of<NarrowSum<int64_t, Int128>>(binding);
    default:
      return with_integer(
          type, [&]<class T>(T) { return accumulator_of<NarrowSum<T, int64_t>>(binding); });
  }
}

Signature resolve_avg(const Arguments& arguments) {
  const DataType type = addend_type(arguments);
  DataType result = type.is_interval() ? type.id() : TypeId::float64;
  if (type.is(TypeId::decimal)) result = widened(type, 4, 4);
  return {.parameters = {type},
          .result = result,
          .gives_null = true,
          .can_fail = type.storage() == Storage::i128 || type.is_interval()};
}

AccumulatorPtr bind_avg(const Binding& binding) {
  const DataType type = argument_type(binding, 0);
  if (type.is_floating()) return accumulator_of<RealTotal<true>>(binding);
  if (type.is_integral()) {
    return with_integer(type,
                        [&]<class T>(T) { return accumulator_of<IntegerAverage<T>>(binding); });
  }
  if (type.storage() == Storage::i32)
    return accumulator_of<ExactAverage<int32_t, int32_t>>(binding);
  if (type.storage() == Storage::i128) return accumulator_of<ExactAverage<Int128, Int128>>(binding);
  return with_decimal(binding.result, [&]<class Out>(Out) {
    return accumulator_of<ExactAverage<int64_t, Out>>(binding);
  });
}

void define_try_form(Module& module, Names names, const Resolve& resolve,
                     const BindAccumulator& bind) {
  define_aggregate(
      module, names,
      [resolve](const Arguments& arguments) {
        Signature signature = resolve(arguments);
        signature.can_fail = false;
        return signature;
      },
      [bind](const Binding& binding) {
        return with_null_on_overflow(binding.result, bind(binding));
      });
}

// The average of one argument, over the rows in which neither is NULL.
Signature resolve_paired_avg(size_t averaged, const Arguments& arguments) {
  arguments.expect_count(2);
  std::vector<DataType> parameters = {arguments.as_number(0), arguments.as_number(1)};
  Signature signature = resolve_avg({arguments.function(), {&arguments[averaged], 1}});
  parameters[averaged] = signature.parameters[0];
  signature.parameters = std::move(parameters);
  return signature;
}

AccumulatorPtr bind_avg_of_second(const Binding& binding) {
  const Exprs swapped = {binding.arguments[1], binding.arguments[0]};
  return with_swapped_arguments(bind_avg({swapped, binding.result, binding.settings}));
}

}  // namespace

void define_sums(Module& module) {
  define_aggregate(module, {"sum"}, resolve_sum, bind_sum);
  define_aggregate(module, {"avg", "mean"}, resolve_avg, bind_avg);
  define_try_form(module, {"try_sum"}, resolve_sum, bind_sum);
  define_try_form(module, {"try_avg"}, resolve_avg, bind_avg);
  define_aggregate(module, {"regr_avgy"}, std::bind_front(resolve_paired_avg, 0), bind_avg);
  define_aggregate(module, {"regr_avgx"}, std::bind_front(resolve_paired_avg, 1),
                   bind_avg_of_second);
}

}  // namespace graft::functions
