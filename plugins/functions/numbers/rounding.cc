// round, bround, floor and ceil, and the functions that move a decimal's point.

#include <algorithm>
#include <cmath>

#include "graft/algebra/data/coercion.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/numbers/rescale.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

template <class T>
struct RoundReal {
  static constexpr bool plain = true;

  Status operator()(T& out, T x) const {
    // Away from a tie, and where doubles are exact, the digits need not be worked out.
    const double scaled = x * factor;
    const double nearest = std::nearbyint(scaled);
    if (factor != 0 && std::abs(scaled) < 1e12 && std::abs(scaled - nearest) < 0.499) {
      out = static_cast<T>(nearest / factor + 0.0);
    } else if (!std::isfinite(x)) {
      out = x;
    } else {
      const auto [digits, exponent] = shortest_digits(x);
      const int kept = std::max(exponent, -scale);
      out = static_cast<T>(nearest_double(wide_shift(digits, exponent - kept, rounding), kept));
    }
    return Status::ok;
  }

  double factor;  // 10^scale, or 0 if that is no exact double
  int32_t scale;
  Rounding rounding;
};

template <Rounding Direction>
struct RealToWhole {
  // As Java converts: NaN is 0, and what is too large is the nearest bigint.
  Status operator()(int64_t& out, double x) const {
    const double whole = Direction == Rounding::floor ? std::floor(x) : std::ceil(x);
    if (std::abs(whole) < 0x1p63) {
      out = static_cast<int64_t>(whole);
    } else if (!std::isnan(whole)) {
      out = whole < 0 ? lowest<int64_t> : highest<int64_t>;
    }
    return Status::ok;
  }
};

namespace {

constexpr int max_digits = DataType::max_precision;

// Past this, no double has digits left to round.
int clamp_scale(const Value& scale) {
  return static_cast<int>(std::clamp<int64_t>(scale.integer(), -400, 400));
}

DataType rounded_decimal(DataType type, int scale) {
  const int whole_digits = type.precision() - type.scale() + 1;
  if (scale < 0) {
    return DataType::decimal(std::min(std::max(whole_digits, 1 - scale), max_digits), 0);
  }
  scale = std::min(scale, type.scale());
  return DataType::decimal(std::min(whole_digits + scale, max_digits), scale);
}

Signature rounding_signature(std::vector<DataType> parameters, int scale) {
  const DataType type = parameters[0];
  const bool decimal = type.is(TypeId::decimal);
  const DataType result = decimal ? rounded_decimal(type, scale) : type;
  return {
      .parameters = std::move(parameters),
      .result = result,
      .can_fail = scale < 0 && (decimal ? result.precision() == max_digits : type.is_integral())};
}

Signature resolve_round(const Arguments& arguments) {
  arguments.expect_count(1, 2);
  const DataType type = arguments.as_number(0);
  if (arguments.size() == 1) return rounding_signature({type}, 0);
  if (!arguments[1].is(Literal)) {
    throw Error("DATATYPE_MISMATCH.NON_FOLDABLE_INPUT",
                fmt::format("The scale of `{}` must be a constant.", arguments.function()));
  }
  // The scale is not cast, since that would hide its value.
  const Value* scale = constant_value(arguments[1]);
  if (scale && !scale->type().is_integral()) arguments.reject(1, "an integer");
  return rounding_signature({type, arguments.type(1)}, scale ? clamp_scale(*scale) : 0);
}

Signature resolve_floor(const Arguments& arguments) {
  arguments.expect_count(1, 2);
  DataType type = arguments.as_number(0);
  if (arguments.size() == 2) {
    const int scale = clamp_scale(arguments.constant(1, TypeId::integer));
    if (type.is(TypeId::float32)) type = DataType::decimal(14, 7);
    if (type.is(TypeId::float64)) type = DataType::decimal(30, 15);
    return rounding_signature({as_decimal(type), TypeId::integer}, scale);
  }
  if (type.is(TypeId::decimal)) {
    const DataType result = type.scale() == 0 ? type : rounded_decimal(type, 0);
    return {.parameters = {type}, .result = result, .can_fail = false};
  }
  return {.parameters = {type.is_integral() ? TypeId::bigint : TypeId::float64},
          .result = TypeId::bigint,
          .can_fail = false};
}

template <Rounding Mode>
KernelPtr bind_round(const Binding& binding) {
  const DataType type = argument_type(binding, 0);
  const Value* given =
      binding.arguments.size() > 1 ? constant_value(binding.arguments[1]) : nullptr;
  const int scale = given ? clamp_scale(*given) : 0;
  if (type.is_floating()) {
    if constexpr (Mode == Rounding::floor || Mode == Rounding::ceiling) {
      return kernel_of<RealToWhole<Mode>>(binding);
    }
    const double factor = scale >= 0 && scale <= 22 ? static_cast<double>(power_of_ten(scale)) : 0;
    return with_real(
        type, [&]<class T>(T) { return make_kernel(binding, RoundReal<T>{factor, scale, Mode}); });
  }
  const int dropped = std::max(type.scale() - scale, 0);
  // Past 38 digits every value is less than half a step, so that the nearest multiple is 0.
  const bool vanishes = dropped > max_digits && Mode <= Rounding::half_even;
  return bind_rescale(binding, {.divisor = power_of_ten(std::min(dropped, max_digits)),
                                .rounding = vanishes ? Rounding::toward_zero : Mode,
                                .factor = power_of_ten(std::clamp(-scale, 0, max_digits)),
                                .purpose = Scaling::Purpose::round});
}

Signature resolve_unscaled_value(const Arguments& arguments) {
  arguments.expect_count(1);
  const DataType type = arguments.type(0);
  if (!type.is(TypeId::decimal)) arguments.reject(0, "a decimal");
  return {.parameters = {type},
          .result = TypeId::bigint,
          .can_fail = type.precision() > DataType::max_narrow_precision};
}

Signature resolve_make_decimal(const Arguments& arguments) {
  auto parameters = arguments.as({TypeId::bigint, TypeId::integer, TypeId::integer});
  const auto precision = static_cast<int>(arguments.constant(1, TypeId::integer).integer());
  const auto scale = static_cast<int>(arguments.constant(2, TypeId::integer).integer());
  return {.parameters = std::move(parameters),
          .result = DataType::decimal(precision, scale),
          .can_fail = precision <= DataType::max_narrow_precision};
}

KernelPtr bind_same_digits(const Binding& binding) { return bind_rescale(binding, {}); }

}  // namespace

void define_rounding(Module& module) {
  define_function(module, {"round"}, resolve_round, bind_round<Rounding::half_up>);
  define_function(module, {"bround"}, resolve_round, bind_round<Rounding::half_even>);
  define_function(module, {"floor"}, resolve_floor, bind_round<Rounding::floor>);
  define_function(module, {"ceil", "ceiling"}, resolve_floor, bind_round<Rounding::ceiling>);
  define_function(module, {"unscaled_value"}, resolve_unscaled_value, bind_same_digits);
  define_function(module, {"make_decimal"}, resolve_make_decimal, bind_same_digits);
}

}  // namespace graft::functions
