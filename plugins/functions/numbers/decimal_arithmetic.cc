// The arithmetic operators on decimals. A, B and R are the slots of the operands and the result.
// Compiled code sees the members as constants, so only the path that the types call for is left.

#include <algorithm>

#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/numbers/exact.h"
#include "graft/plugins/functions/numbers/operators.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

enum class Path : int32_t {
  unchecked,         // the result's type holds every result
  unchecked_narrow,  // it holds every result of two operands that fit in 64 bits
  checked,
};

template <Operator Op>
struct DecimalConstants {
  static constexpr bool plain = true;

  explicit DecimalConstants(const Binding& binding) {
    const DataType a = argument_type(binding, 0);
    const DataType b = argument_type(binding, 1);
    const DataType result = binding.result;
    largest = Op == Operator::div ? highest<int64_t> : largest_unscaled(result);
    if constexpr (Op == Operator::multiply) {
      dropped = a.scale() + b.scale() - result.scale();
      choose_path(a.precision() + b.precision(), result);
    } else if constexpr (Op == Operator::divide) {
      const int shift = result.scale() - a.scale() + b.scale();
      left = std::max(shift, 0);
      right = std::max(-shift, 0);
      if (right == 0 && a.precision() + left <= DataType::max_precision) {
        left_factor = power_of_ten(left);
        path = Path::unchecked;
      }
    } else {
      const int scale = std::max(a.scale(), b.scale());
      left = scale - a.scale();
      right = scale - b.scale();
      left_factor = power_of_ten(left);
      right_factor = power_of_ten(right);
      const int digits = std::max(a.precision() + left, b.precision() + right);
      if constexpr (Op == Operator::add || Op == Operator::subtract) {
        dropped = scale - result.scale();
        choose_path(digits + 1, result);
      } else if (digits <= DataType::max_narrow_precision) {
        path = Path::unchecked_narrow;
      }
    }
  }

  void choose_path(int digits, DataType result) {
    if (dropped != 0) return;
    if (digits <= result.precision()) {
      path = Path::unchecked;
    } else if (result.precision() == DataType::max_precision &&
               std::max(left, right) <= DataType::max_narrow_precision) {
      path = Path::unchecked_narrow;
    }
  }

  template <class R>
  Status check(R& out, Int128 value) const {
    out = static_cast<R>(value);
    // Only `div` gives a bigint, which reaches one further below zero.
    const Int128 least = Op == Operator::div ? -largest - 1 : -largest;
    return value > largest || value < least ? Status::failed : Status::ok;
  }

  static Error error(const Failure& failure) {
    return Op <= Operator::multiply ? overflow(spelling(Op), failure)
                                    : division_error(spelling(Op), failure);
  }

  Int128 largest = 0;
  Int128 left_factor = 1;
  Int128 right_factor = 1;
  int32_t left = 0;  // the powers of ten by which the operands are scaled up
  int32_t right = 0;
  int32_t dropped = 0;  // and the result is scaled down
  Path path = Path::checked;
};

template <Operator Op, class A, class B, class R>
struct DecimalArithmetic : DecimalConstants<Op> {
  using DecimalConstants<Op>::DecimalConstants;

  R unchecked(R a, R b) const {
    if constexpr (Op == Operator::multiply) return a * b;
    a *= static_cast<R>(this->left_factor);
    b *= static_cast<R>(this->right_factor);
    return Op == Operator::add ? a + b : a - b;
  }

  Status operator()(R& out, A a, B b) const {
    if (sizeof(R) == sizeof(int64_t) || this->path == Path::unchecked) {
      out = unchecked(a, b);
      return Status::ok;
    }
    if (this->path == Path::unchecked_narrow && fits_int64(a) && fits_int64(b)) [[likely]] {
      out = unchecked(static_cast<int64_t>(a), static_cast<int64_t>(b));
      return Status::ok;
    }
    if constexpr (Op == Operator::multiply) {
      return this->check(out, wide_multiply(a, b, this->dropped));
    }
    const B addend = Op == Operator::add ? b : -b;
    return this->check(out, wide_add(a, this->left, addend, this->right, this->dropped));
  }
};

template <Operator Op, class A, class B, class R>
struct DecimalDivision : DecimalConstants<Op> {
  using DecimalConstants<Op>::DecimalConstants;

  Int128 compute(A a, B b) const {
    const int left = this->left;
    const int right = this->right;
    if constexpr (Op == Operator::divide) {
      if (this->path == Path::checked) return wide_divide(a, left, b, right, Rounding::half_up);
      return wide_quotient(a * this->left_factor, b, Rounding::half_up);
    }
    if (this->path == Path::unchecked_narrow) {
      const auto x = static_cast<int64_t>(a * this->left_factor);
      const auto y = static_cast<int64_t>(b * this->right_factor);
      if constexpr (Op == Operator::div) return x / y;
      return Op == Operator::pmod && x % y < 0 && y > 0 ? x % y + y : x % y;
    }
    if constexpr (Op == Operator::div) return wide_divide(a, left, b, right, Rounding::toward_zero);
    return wide_remainder(a, left, b, right, Op == Operator::pmod);
  }

  Status operator()(R& out, A a, B b) const {
    return b == 0 ? Status::failed : this->check(out, compute(a, b));
  }
};

namespace {

template <Operator Op, class A, class B>
KernelPtr bind_slots(const Binding& binding) {
  const bool narrow = binding.result.storage() == Storage::i64;
  if constexpr (Op <= Operator::multiply) {
    // These results are wider than their operands.
    if constexpr (sizeof(A) + sizeof(B) == 2 * sizeof(int64_t)) {
      if (narrow) return kernel_of<DecimalArithmetic<Op, A, B, int64_t>>(binding);
    }
    return kernel_of<DecimalArithmetic<Op, A, B, Int128>>(binding);
  } else {
    if constexpr (Op != Operator::div) {
      if (!narrow) return kernel_of<DecimalDivision<Op, A, B, Int128>>(binding);
    }
    return kernel_of<DecimalDivision<Op, A, B, int64_t>>(binding);
  }
}

template <Operator Op>
KernelPtr bind_operator(const Binding& binding) {
  return with_decimal(argument_type(binding, 0), [&]<class A>(A) {
    return with_decimal(argument_type(binding, 1),
                        [&]<class B>(B) { return bind_slots<Op, A, B>(binding); });
  });
}

}  // namespace

KernelPtr bind_decimal_arithmetic(Operator op, const Binding& binding) {
  using enum Operator;
  constexpr std::array binders = {
      bind_operator<add>, bind_operator<subtract>,  bind_operator<multiply>, bind_operator<divide>,
      bind_operator<div>, bind_operator<remainder>, bind_operator<pmod>};
  return binders[static_cast<size_t>(op)](binding);
}

}  // namespace graft::functions
