// The arithmetic operators: their signatures, and their kernels for integers and floating point.

#include <absl/strings/str_cat.h>

#include <cmath>
#include <concepts>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/algebra/data/coercion.h"
#include "graft/plugins/functions/casts/cast.h"
#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/numbers/operators.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

template <Operator Op, class T>
struct IntegerArithmetic {
  Status operator()(T& out, T a, T b) const {
    bool overflowed = false;
    if constexpr (Op == Operator::add) overflowed = __builtin_add_overflow(a, b, &out);
    if constexpr (Op == Operator::subtract) overflowed = __builtin_sub_overflow(a, b, &out);
    if constexpr (Op == Operator::multiply) overflowed = __builtin_mul_overflow(a, b, &out);
    return overflowed ? Status::failed : Status::ok;
  }
  static Error error(const Failure& failure) { return overflow(spelling(Op), failure); }
};

template <Operator Op, class T>
struct RealArithmetic {
  Status operator()(T& out, T a, T b) const {
    if constexpr (Op == Operator::add) out = a + b;
    if constexpr (Op == Operator::subtract) out = a - b;
    if constexpr (Op == Operator::multiply) out = a * b;
    return Status::ok;
  }
};

struct RealDivide {
  Status operator()(double& out, double a, double b) const {
    out = a / b;
    return b == 0 ? Status::failed : Status::ok;
  }
  static Error error(const Failure& failure) { return division_error("/", failure); }
};

template <class T>
struct IntegerDivide {
  Status operator()(int64_t& out, T a, T b) const {
    if (b == 0 || (b == -1 && a == lowest<T>)) return Status::failed;
    out = a / b;
    return Status::ok;
  }
  static Error error(const Failure& failure) { return division_error("div", failure); }
};

template <Operator Op, class T>
struct Modulo {
  static T remainder(T a, T b) {
    if constexpr (std::floating_point<T>) {
      return std::fmod(a, b);
    } else {
      return b == -1 ? 0 : static_cast<T>(a % b);  // lowest % -1 traps
    }
  }
  Status operator()(T& out, T a, T b) const {
    if (b == 0) return Status::failed;
    out = remainder(a, b);
    if (Op == Operator::pmod && out < 0 && b > 0) {
      out = static_cast<T>(out + b);
      if (out == b) out = 0;  // a floating-point sum can round up to it
    }
    return Status::ok;
  }
  static Error error(const Failure& failure) { return division_error(spelling(Op), failure); }
};

template <class T, bool Absolute>
struct Negation {
  Status operator()(T& out, T x) const {
    if constexpr (std::floating_point<T>) {
      out = Absolute ? std::abs(x) : -x;
    } else {
      if (x == lowest<T>) return Status::failed;
      out = Absolute && x >= 0 ? x : static_cast<T>(-x);
    }
    return Status::ok;
  }
  static Error error(const Failure& failure) { return overflow(Absolute ? "abs" : "-", failure); }
};

namespace {

bool is_temporal(DataType type) {
  return type.is_datetime() || type.is_interval() || is_calendar_interval(type);
}

// Beside a decimal, an integer literal takes only the digits that it has.
DataType decimal_operand(const Expr& operand, DataType other) {
  const DataType type = type_of(operand);
  if (type.is(TypeId::null)) return other;
  const Value* value = constant_value(operand);
  if (!value || !type.is_integral() || type.is(TypeId::tinyint)) return as_decimal(type);
  const auto digits = absl::StrCat(value->integer()).size() - (value->integer() < 0 ? 1 : 0);
  return DataType::decimal(static_cast<int>(digits), 0);
}

std::vector<DataType> operand_types(Operator op, const Arguments& arguments) {
  const DataType left = arguments.type(0);
  const DataType right = arguments.type(1);
  DataType common = common_type(left, right);
  if (!common) arguments.reject_all("BINARY_OP_DIFF_TYPES");
  if (common.is(TypeId::null)) common = op == Operator::div ? TypeId::bigint : TypeId::float64;
  if (!common.is_numeric() || (op == Operator::div && common.is_floating())) {
    arguments.reject_all("BINARY_OP_WRONG_TYPE");
  }
  if (common.is(TypeId::decimal)) {
    return {decimal_operand(arguments[0], right), decimal_operand(arguments[1], left)};
  }
  if (op == Operator::divide) common = TypeId::float64;
  if (op == Operator::div) common = TypeId::bigint;
  return {common, common};
}

Expr node_of(Operator op, const Expr& a, const Expr& b) {
  switch (op) {
    case Operator::add:
      return Add(a, b);
    case Operator::subtract:
      return Subtract(a, b);
    case Operator::multiply:
      return Multiply(a, b);
    case Operator::divide:
      return Divide(a, b);
    case Operator::div:
      return IntegralDivide(a, b);
    default:
      return Remainder(a, b);
  }
}

Signature resolve_binary(Operator op, const Arguments& arguments) {
  arguments.expect_count(2);
  if (is_temporal(arguments.type(0)) || is_temporal(arguments.type(1))) {
    return resolve_temporal_arithmetic(op, arguments);
  }
  // The operator's node knows the result's type, and whether it can fail.
  std::vector<DataType> types = operand_types(op, arguments);
  const auto stand_in = [&](uint32_t i) {
    const bool kept = arguments[i].is(Literal) && arguments.type(i) == types[i];
    return kept ? arguments[i] : Expr(InputColumn(i, types[i]));
  };
  const Expr node = node_of(op, stand_in(0), stand_in(1));
  const DataType result = type_of(node);
  return {.parameters = std::move(types),
          .result = result,
          .can_fail = can_fail(node) || (op == Operator::pmod && result.is(TypeId::decimal))};
}

template <Operator Op>
KernelPtr bind_binary(const Binding& binding) {
  const DataType type = argument_type(binding, 0);
  const DataType other = argument_type(binding, 1);
  if ((is_temporal(type) || is_temporal(other)) && !(type.is_interval() && other.is_interval())) {
    return bind_temporal_arithmetic(Op, binding);
  }
  if (type.is(TypeId::decimal)) return bind_decimal_arithmetic(Op, binding);

  if constexpr (Op == Operator::divide) {
    return kernel_of<RealDivide>(binding);
  } else if constexpr (Op == Operator::div) {
    return with_temporal(type, [&]<class T>(T) { return kernel_of<IntegerDivide<T>>(binding); });
  } else {
    const auto bind = [&]<class T>(T) {
      if constexpr (Op == Operator::remainder || Op == Operator::pmod) {
        return kernel_of<Modulo<Op, T>>(binding);
      } else if constexpr (std::floating_point<T>) {
        return kernel_of<RealArithmetic<Op, T>>(binding);
      } else {
        return kernel_of<IntegerArithmetic<Op, T>>(binding);
      }
    };
    return type.is_floating() ? with_real(type, bind) : with_integer(type, bind);
  }
}

template <Operator Op>
void define_binary(Module& module, Names names, Names try_names = {}) {
  const Resolve resolve = std::bind_front(resolve_binary, Op);
  define_function(module, names, resolve, bind_binary<Op>);
  define_try_function(module, try_names, resolve, bind_binary<Op>);
}

Signature resolve_unary(const Arguments& arguments) {
  arguments.expect_count(1);
  const DataType type =
      arguments.type(0).is_interval() ? arguments.type(0) : arguments.as_number(0);
  return {
      .parameters = {type},
      .result = type,
      .can_fail = arguments.function() != "positive" && (type.is_integral() || type.is_interval())};
}

template <bool Absolute>
KernelPtr bind_negation(const Binding& binding) {
  return with_number(binding.result,
                     [&]<class T>(T) { return kernel_of<Negation<T, Absolute>>(binding); });
}

}  // namespace

void define_arithmetic(Module& module) {
  define_binary<Operator::add>(module, {"+"}, {"try_add"});
  define_binary<Operator::subtract>(module, {"-"}, {"try_subtract"});
  define_binary<Operator::multiply>(module, {"*"}, {"try_multiply"});
  define_binary<Operator::divide>(module, {"/"}, {"try_divide"});
  define_binary<Operator::div>(module, {"div"});
  define_binary<Operator::remainder>(module, {"%", "mod"}, {"try_mod"});
  define_binary<Operator::pmod>(module, {"pmod"});
  define_function(module, {"negative"}, resolve_unary, bind_negation<false>);
  define_function(module, {"abs"}, resolve_unary, bind_negation<true>);
  define_function(module, {"positive"}, resolve_unary, bind_cast);
}

}  // namespace graft::functions
