// The types of arithmetic, and when it is proven not to fail.

#include <algorithm>
#include <cstdint>

#include "graft/algebra/data/coercion.h"
#include "graft/algebra/expressions/operators.h"
#include "graft/algebra/expressions/symbols.h"

namespace graft {
namespace {

using Operation = Ref<ArithmeticKind>;

Int128 largest(DataType integral) {
  return (Int128{1} << (8 * slot_size(integral.storage()) - 1)) - 1;
}

// No value of an integral expression is farther from zero.
Int128 magnitude(const Expr& expr) {
  if (const auto* literal = expr.as(Literal)) {
    const Int128 value = literal->value.is_null() ? 0 : literal->value.wide();
    return value < 0 ? -value : value;
  }
  const Int128 limit = largest(type_of(expr)) + 1;
  const auto* cast = expr.as(Cast);
  if (!cast || !type_of(cast->child).is_integral()) return limit;
  if (!type_of(cast->child).user_name().empty()) return limit;
  return std::min(limit, largest(type_of(cast->child)) + 1);
}

bool may_equal(const Expr& expr, int stored) {
  const auto* literal = expr.as(Literal);
  if (!literal || type_of(expr).is_nested() || type_of(expr).storage() == Storage::string) {
    return true;
  }
  const Value& value = literal->value;
  if (value.is_null()) return false;
  return value.type().is_floating() ? value.real() == stored : value.wide() == stored;
}

bool divides(const Operation& node) {
  return node.is(Divide) || node.is(IntegralDivide) || node.is(Remainder);
}

bool integers_may_overflow(const Operation& node) {
  if (node.is(Remainder)) return false;
  if (node.is(IntegralDivide)) return may_equal(node->right, -1);
  const Int128 left = magnitude(node->left);
  const Int128 right = magnitude(node->right);
  return (node.is(Multiply) ? left * right : left + right) > largest(type_of(node->left));
}

void describe_decimals(const Operation& node, ExprFacts& facts) {
  const DataType left = type_of(node->left);
  const DataType right = type_of(node->right);
  const int left_digits = left.precision() - left.scale();
  const int right_digits = right.precision() - right.scale();
  const int quotient_digits = left_digits + right.scale();
  if (node.is(IntegralDivide)) {
    facts.type = TypeId::bigint;
    facts.can_fail |= quotient_digits > DataType::max_narrow_precision;
    return;
  }

  int digits = std::max(left_digits, right_digits) + 1;
  int scale = std::max(left.scale(), right.scale());
  if (node.is(Multiply)) {
    digits = left_digits + right_digits + 1;
    scale = left.scale() + right.scale();
  } else if (node.is(Divide)) {
    digits = quotient_digits;
    scale = std::max(6, left.scale() + right.precision() + 1);
  } else if (node.is(Remainder)) {
    digits = std::min(left_digits, right_digits);
  }
  facts.type = fit_decimal(digits + scale, scale);
  facts.can_fail |= digits + scale > DataType::max_precision;
}

}  // namespace

GRAFT_BEHAVIOUR(Arithmetic) {
  const DataType left = type_of(node->left);
  const DataType right = type_of(node->right);
  facts.strict = true;
  facts.function = symbol_of(node);
  facts.can_fail |= divides(node) && may_equal(node->right, 0);
  if (left.is(TypeId::decimal) && right.is(TypeId::decimal)) {
    describe_decimals(node, facts);
    return;
  }
  if (left != right || !left.is_numeric()) return;
  if (node.is(Divide) && !left.is(TypeId::float64)) return;
  if (node.is(IntegralDivide) && !left.is(TypeId::bigint)) return;
  facts.type = left.without_name();
  facts.can_fail |= left.is_integral() && integers_may_overflow(node);
}

GRAFT_BEHAVIOUR(Negate) {
  const DataType type = type_of(node->child);
  if (!type.is_numeric() && !type.is_interval()) return;
  facts.type = type.without_name();
  facts.strict = true;
  facts.function = "negative";
  facts.can_fail |=
      type.is_interval() || (type.is_integral() && magnitude(node->child) > largest(type));
}

}  // namespace graft
