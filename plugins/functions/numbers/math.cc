// Functions of doubles.

#include <array>
#include <cmath>
#include <numbers>

#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/nulls.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

template <double (*Function)(double)>
struct RealFunction {
  Status operator()(double& out, double x) const {
    out = Function(x);
    return Status::ok;
  }
};

template <double (*Function)(double, double)>
struct RealFunctionOfTwo {
  Status operator()(double& out, double x, double y) const {
    out = Function(x, y);
    return Status::ok;
  }
};

inline double cotangent(double x) { return 1 / std::tan(x); }
inline double secant(double x) { return 1 / std::cos(x); }
inline double cosecant(double x) { return 1 / std::sin(x); }
inline double to_degrees(double x) { return x * (180 / std::numbers::pi); }
inline double to_radians(double x) { return x * (std::numbers::pi / 180); }
// Adding zero drops the sign of -0.0, as Spark does.
inline double angle(double y, double x) { return std::atan2(y + 0.0, x + 0.0); }
// In double precision the C library misses some exact roots, such as that of 27.
inline double cube_root(double x) { return static_cast<double>(std::cbrtl(x)); }
inline double binary_logarithm(double x) { return std::log(x) / std::numbers::ln2; }

template <double (*Function)(double), int Asymptote = 0>
struct Logarithm {
  static constexpr bool gives_null = true;
  Status operator()(double& out, double x) const {
    if (x <= Asymptote) return Status::null;
    out = Function(x);
    return Status::ok;
  }
};

struct LogarithmInBase {
  Status operator()(double& out, double base, double x) const {
    if (base <= 0 || x <= 0) return Status::null;
    out = std::log(x) / std::log(base);
    return Status::ok;
  }
};

struct Power {
  Status operator()(double& out, double base, double exponent) const {
    // C gives 1 here, and Java NaN.
    out = std::abs(base) == 1 && !std::isfinite(exponent) ? NAN : std::pow(base, exponent);
    return Status::ok;
  }
};

template <class T>
struct Sign {
  Status operator()(double& out, T x) const {
    out = static_cast<double>(x);  // a zero keeps its sign, and NaN stays
    if (x > 0) out = 1;
    if (x < 0) out = -1;
    return Status::ok;
  }
};

struct IsNan {
  Status operator()(bool& out, double x) const {
    out = std::isnan(x);
    return Status::ok;
  }
};

struct Factorial {
  static constexpr bool gives_null = true;
  Status operator()(int64_t& out, int32_t n) const {
    if (n < 0 || n > 20) return Status::null;
    for (out = 1; n > 1; --n) out *= n;
    return Status::ok;
  }
};

// Bucket 0 lies before `from` and bucket `count + 1` from `to` on, whichever of them is greater.
template <class T>
struct WidthBucket {
  Status operator()(int64_t& out, T value, T from, T to, int64_t count) const {
    const auto [x, a, b] = std::array{1.0 * value, 1.0 * from, 1.0 * to};
    if (count <= 0 || count == highest<int64_t> || std::isnan(x) || a == b || !std::isfinite(a) ||
        !std::isfinite(b)) {
      return Status::null;
    }
    if (a < b ? x < a : x > a) {
      out = 0;
    } else if (a < b ? x >= b : x <= b) {
      out = count + 1;
    } else {
      const double before = static_cast<double>(count) * (x - a) / (b - a);
      out = before < 0x1p63 ? static_cast<int64_t>(before) + 1 : count;
    }
    return Status::ok;
  }
};

namespace {

constexpr TypeId real = TypeId::float64;

Signature resolve_width_bucket(const Arguments& arguments) {
  arguments.expect_count(4);
  DataType type = real;
  for (size_t i = 3; i-- > 0;) {
    if (arguments.type(i).is_interval()) type = arguments.type(i).id();
  }
  return {.parameters = arguments.as({type, type, type, TypeId::bigint}),
          .result = TypeId::bigint,
          .gives_null = true,
          .can_fail = false};
}

KernelPtr bind_width_bucket(const Binding& binding) {
  const DataType type = argument_type(binding, 0);
  if (type.is_floating()) return kernel_of<WidthBucket<double>>(binding);
  return with_temporal(type, [&]<class T>(T) { return kernel_of<WidthBucket<T>>(binding); });
}

Signature resolve_log(const Arguments& arguments) {
  return {.parameters = arguments.as({real, real}, 1),
          .result = real,
          .gives_null = true,
          .can_fail = false};
}

KernelPtr bind_log(const Binding& binding) {
  if (binding.arguments.size() == 2) return kernel_of<LogarithmInBase>(binding);
  return kernel_of<Logarithm<std::log>>(binding);
}

Signature resolve_sign(const Arguments& arguments) {
  arguments.expect_count(1);
  const DataType type = arguments.type(0).is_interval() ? arguments.type(0) : arguments.as(0, real);
  return {.parameters = {type}, .result = real, .can_fail = false};
}

KernelPtr bind_sign(const Binding& binding) {
  const DataType type = argument_type(binding, 0);
  if (type.is_floating()) return kernel_of<Sign<double>>(binding);
  return with_temporal(type, [&]<class T>(T) { return kernel_of<Sign<T>>(binding); });
}

KernelPtr bind_isnan(const Binding& binding) {
  return with_null_as(Value(false), 0, kernel_of<IsNan>(binding));
}

}  // namespace

void define_math(Module& module) {
  define_function<RealFunction<std::sqrt>>(module, {"sqrt"}, {real}, real);
  define_function<RealFunction<std::exp>>(module, {"exp"}, {real}, real);
  define_function<RealFunction<std::expm1>>(module, {"expm1"}, {real}, real);
  define_function<RealFunction<cube_root>>(module, {"cbrt"}, {real}, real);
  define_function<RealFunction<std::rint>>(module, {"rint"}, {real}, real);
  define_function<RealFunction<std::sin>>(module, {"sin"}, {real}, real);
  define_function<RealFunction<std::cos>>(module, {"cos"}, {real}, real);
  define_function<RealFunction<std::tan>>(module, {"tan"}, {real}, real);
  define_function<RealFunction<cotangent>>(module, {"cot"}, {real}, real);
  define_function<RealFunction<secant>>(module, {"sec"}, {real}, real);
  define_function<RealFunction<cosecant>>(module, {"csc"}, {real}, real);
  define_function<RealFunction<std::asin>>(module, {"asin"}, {real}, real);
  define_function<RealFunction<std::acos>>(module, {"acos"}, {real}, real);
  define_function<RealFunction<std::atan>>(module, {"atan"}, {real}, real);
  define_function<RealFunction<std::sinh>>(module, {"sinh"}, {real}, real);
  define_function<RealFunction<std::cosh>>(module, {"cosh"}, {real}, real);
  define_function<RealFunction<std::tanh>>(module, {"tanh"}, {real}, real);
  define_function<RealFunction<std::asinh>>(module, {"asinh"}, {real}, real);
  define_function<RealFunction<std::acosh>>(module, {"acosh"}, {real}, real);
  define_function<RealFunction<std::atanh>>(module, {"atanh"}, {real}, real);
  define_function<RealFunction<to_degrees>>(module, {"degrees"}, {real}, real);
  define_function<RealFunction<to_radians>>(module, {"radians"}, {real}, real);
  define_function<RealFunctionOfTwo<angle>>(module, {"atan2"}, {real, real}, real);
  define_function<RealFunctionOfTwo<std::hypot>>(module, {"hypot"}, {real, real}, real);
  define_function<Factorial>(module, {"factorial"}, {TypeId::integer}, TypeId::bigint);
  define_function(module, {"width_bucket"}, resolve_width_bucket, bind_width_bucket);
  define_function<Logarithm<std::log1p, -1>>(module, {"log1p"}, {real}, real);
  define_function<Logarithm<binary_logarithm>>(module, {"log2"}, {real}, real);
  define_function<Logarithm<std::log>>(module, {"ln"}, {real}, real);
  define_function<Logarithm<std::log10>>(module, {"log10"}, {real}, real);
  define_function(module, {"log"}, resolve_log, bind_log);
  define_function<Power>(module, {"pow", "power"}, {real, real}, real);
  define_function(module, {"sign", "signum"}, resolve_sign, bind_sign);
  define_function(module, {"isnan"},
                  fixed_signature({.parameters = {real},
                                   .result = TypeId::boolean,
                                   .strict = false,
                                   .never_null = true,
                                   .can_fail = false}),
                  bind_isnan);
}

}  // namespace graft::functions
