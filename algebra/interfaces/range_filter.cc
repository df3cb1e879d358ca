// Rules out parts of a table from their minimum and maximum values.

#include <algorithm>
#include <cmath>
#include <string_view>

#include "graft/algebra/expressions/attribute.h"
#include "graft/algebra/expressions/operators.h"
#include "graft/algebra/expressions/utilities.h"
#include "graft/algebra/interfaces/source.h"

namespace graft {
namespace {

using RangeOf = absl::FunctionRef<ColumnRange(uint32_t column)>;

// An AND or OR inside more than this many of the other is taken to match.
constexpr int max_nesting = 8;

bool is_nan(const Value& value) { return value.type().is_floating() && std::isnan(value.real()); }

// File formats leave NaN out of their figures, so a part of a floating column may always hold one.
bool may_hold(const ColumnRange& range, const Value& value) {
  if (value.is_null() || !range.may_have_values) return false;
  return is_nan(value) || ((!range.min || compare(*range.min, value) <= 0) &&
                           (!range.max || compare(value, *range.max) <= 0));
}

bool may_compare(const Expr& comparison, const ColumnRange& range, const Value& value) {
  if (comparison.is(EqualNullSafe) && value.is_null()) return range.may_have_nulls;
  if (comparison.is(EqualTo) || comparison.is(EqualNullSafe)) return may_hold(range, value);
  if (value.is_null() || !range.may_have_values) return false;
  if (comparison.is(LessThan)) return !range.min || compare(*range.min, value) < 0;
  if (comparison.is(LessThanOrEqual)) return !range.min || compare(*range.min, value) <= 0;
  if (!range.max || value.type().is_floating()) return true;
  if (comparison.is(GreaterThan)) return compare(*range.max, value) > 0;
  return !comparison.is(GreaterThanOrEqual) || compare(*range.max, value) >= 0;
}

bool may_start_with(const ColumnRange& range, const Value& prefix) {
  if (prefix.is_null() || !range.may_have_values) return false;
  const std::string_view text = prefix.bytes();
  return (!range.min || std::string_view(range.min->bytes()).substr(0, text.size()) <= text) &&
         (!range.max || text <= range.max->bytes());
}

ColumnRange range_of_column(const Expr& column, RangeOf range_of) {
  ColumnRange range = range_of(column.as(InputColumn)->index);
  if (range.min && is_nan(*range.min)) range.min.reset();
  return range;
}

const Value& value_of(const Expr& literal) { return literal.as(Literal)->value; }

bool test_may_match(const Expr& test, RangeOf range_of) {
  if (const auto* sides = test.as(Comparison)) {
    if (sides->left.is(Literal) && sides->right.is(InputColumn) && test.facts().strict) {
      return test_may_match(mirrored(test), range_of);
    }
    if (!sides->left.is(InputColumn) || !sides->right.is(Literal)) return true;
    return may_compare(test, range_of_column(sides->left, range_of), value_of(sides->right));
  }
  if (const auto* in = test.as(In); in && in->value.is(InputColumn)) {
    const ColumnRange range = range_of_column(in->value, range_of);
    return std::ranges::any_of(in->candidates, [&](const Expr& candidate) {
      return !candidate.is(Literal) || may_hold(range, value_of(candidate));
    });
  }
  if (const auto* null_test = test.as(NullTest); null_test && null_test->child.is(InputColumn)) {
    const ColumnRange range = range_of_column(null_test->child, range_of);
    return test.is(IsNull) ? range.may_have_nulls : !test.is(IsNotNull) || range.may_have_values;
  }
  if (const auto* starts = test.as(StartsWith)) {
    if (!starts->text.is(InputColumn) || !starts->part.is(Literal)) return true;
    return may_start_with(range_of_column(starts->text, range_of), value_of(starts->part));
  }
  return true;
}

bool may_match(const Expr& filter, RangeOf range_of, int nesting) {
  if (!filter.is(Connective)) return test_may_match(filter, range_of);
  if (nesting > max_nesting) return true;
  const auto matches = [&](const Expr& part) { return may_match(part, range_of, nesting + 1); };
  if (filter.is(And)) return std::ranges::all_of(conjuncts(filter), matches);
  return !filter.is(Or) || std::ranges::any_of(disjuncts(filter), matches);
}

}  // namespace

bool may_match(const Expr& filter, RangeOf range_of) { return may_match(filter, range_of, 0); }

bool is_range_filter(const Expr& filter) {
  // Every test that looks at the figures says no to a part with no rows.
  return !may_match(filter, [](uint32_t /*column*/) {
    return ColumnRange{.may_have_nulls = false, .may_have_values = false};
  });
}

}  // namespace graft
