#include "graft/runtime/interpreter/filter/accepted_values.h"

#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "graft/algebra/expressions/attribute.h"
#include "graft/algebra/expressions/operators.h"
#include "graft/algebra/expressions/utilities.h"

namespace graft::interpreter {
namespace {

using Accepted = std::optional<AcceptedValues>;

constexpr int max_nesting = 16;
constexpr uint32_t max_nodes = 1 << 22;  // a shared one counted at each use
constexpr size_t max_candidates = 64;    // past that, hashing is quicker

// The stored values below a literal, and those equal to it.
struct Split {
  IntegerSet less;
  IntegerSet equal;
};

// As integers, floats run from -0.0 to -infinity and some NaNs, then from 0.0 to infinity and the
// other NaNs. In SQL, NaN is above all else and equal to itself.
Split split_at_real(double value, bool narrow) {
  const auto bits = [&](double real) -> int64_t {
    return narrow ? std::bit_cast<int32_t>(static_cast<float>(real)) : std::bit_cast<int64_t>(real);
  };
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const Bounds negative = {bits(-0.0), bits(-infinity)};
  if (std::isnan(value)) {
    const IntegerSet numbers({negative, {0, bits(infinity)}});
    return {numbers, ~numbers};
  }
  const Bounds itself = {bits(value), bits(value)};
  if (value > 0) return {IntegerSet({negative, {0, itself.min - 1}}), IntegerSet({itself})};
  if (value < 0) return {IntegerSet({{itself.min + 1, negative.max}}), IntegerSet({itself})};
  return {IntegerSet({{negative.min + 1, negative.max}}),
          IntegerSet({{negative.min, negative.min}, {0, 0}})};
}

Split split_at(const Value& value) {
  const DataType type = value.type();
  if (type.is_floating()) return split_at_real(value.real(), type.is(TypeId::float32));
  const int64_t stored = value.integer();
  return {~IntegerSet({{stored, INT64_MAX}}), IntegerSet({{stored, stored}})};
}

bool is_number_column(const Expr& expr) {
  return stored_column(expr) &&
         (is_stored_as_integer(type_of(expr)) || type_of(expr).is_floating());
}

Accepted of_comparison(const Expr& comparison, bool wanted) {
  const auto& [left, right] = *comparison.as(Comparison);
  const bool null_safe = comparison.is(EqualNullSafe);
  if (!null_safe && comparison.facts().function.empty()) return std::nullopt;  // a plugin's
  if (left.is(Literal) && !right.is(Literal)) return of_comparison(mirrored(comparison), wanted);
  if (!is_number_column(left) || !right.is(Literal)) return std::nullopt;

  const Value& value = right.as(Literal)->value;
  if (value.is_null() && !null_safe) return AcceptedValues{};
  const auto [less, equal] = value.is_null() ? Split{} : split_at(value);
  IntegerSet holds;
  if (comparison.is(EqualTo) || null_safe) {
    holds = equal;
  } else if (comparison.is(LessThan) || comparison.is(GreaterThanOrEqual)) {
    holds = comparison.is(LessThan) ? less : ~less;
  } else if (comparison.is(LessThanOrEqual) || comparison.is(GreaterThan)) {
    holds = comparison.is(LessThanOrEqual) ? less | equal : ~(less | equal);
  } else {
    return std::nullopt;
  }
  return AcceptedValues{wanted ? holds : ~holds, null_safe && value.is_null() == wanted};
}

Accepted accepted(const Expr& condition, bool wanted, int nesting);

AcceptedValues complement(const AcceptedValues& values) { return {~values.stored, !values.null}; }

// The values for which any operand has the wanted value, or else for which all have.
Accepted combine(const Exprs& operands, bool any, bool wanted, int nesting) {
  IntegerSet::Ranges ranges;
  bool null = false;
  for (const Expr& operand : operands) {
    Accepted part = accepted(operand, wanted, nesting + 1);
    if (!part) return std::nullopt;
    if (!any) part = complement(*part);
    ranges.insert(ranges.end(), part->stored.ranges().begin(), part->stored.ranges().end());
    null |= part->null;
  }
  const AcceptedValues united{IntegerSet(std::move(ranges)), null};
  return any ? united : complement(united);
}

// The values for which the condition is `wanted`, and so not NULL.
Accepted accepted(const Expr& condition, bool wanted, int nesting) {
  if (nesting > max_nesting) return std::nullopt;
  if (condition.is(Comparison)) return of_comparison(condition, wanted);
  if (condition.is(And)) return combine(conjuncts(condition), !wanted, wanted, nesting);
  if (condition.is(Or)) return combine(disjuncts(condition), wanted, wanted, nesting);
  if (condition.is(InputColumn)) return of_comparison(EqualTo(condition, Literal(true)), wanted);
  if (const auto* negation = condition.as(Not)) {
    return accepted(negation->child, !wanted, nesting + 1);
  }
  if (condition.is(IsNull) || condition.is(IsNotNull)) {
    if (!stored_column(condition.as(NullTest)->child)) return std::nullopt;
    const AcceptedValues only_null{.null = true};
    return condition.is(IsNull) == wanted ? only_null : complement(only_null);
  }
  const auto* in = condition.as(In);
  if (!in || !is_number_column(in->value) || in->candidates.size() > max_candidates) {
    return std::nullopt;
  }
  Exprs tests;
  for (const Expr& candidate : in->candidates) tests.push_back(EqualTo(in->value, candidate));
  return combine(tests, wanted, wanted, nesting);
}

bool keeps_stored_integers(DataType from, DataType to) {
  if (!from.user_name().empty() || !to.user_name().empty()) return false;
  if (from.is_integral() && to.is_integral()) return from.storage() <= to.storage();
  return from.is(TypeId::decimal) && to.is(TypeId::decimal) && from.scale() == to.scale() &&
         from.precision() <= to.precision() && is_stored_as_integer(to);
}

}  // namespace

std::optional<AcceptedValues> accepted_values(const Expr& condition) {
  return condition.size() <= max_nodes ? accepted(condition, true, 0) : std::nullopt;
}

std::optional<uint32_t> stored_column(const Expr& expr) {
  const auto* cast = expr.as(Cast);
  const bool widens = cast && keeps_stored_integers(type_of(cast->child), cast->type);
  const auto* input = (widens ? cast->child : expr).as(InputColumn);
  return input ? std::optional(input->index) : std::nullopt;
}

}  // namespace graft::interpreter
