// Functions of doubles.

#include <cmath>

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

template <double (*Function)(double)>
struct Logarithm {
  static constexpr bool gives_null = true;
  Status operator()(double& out, double x) const {
    if (x <= 0) return Status::null;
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

namespace {

constexpr TypeId real = TypeId::float64;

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
