#pragma once

// Filters in the forms that sources are given.

#include <optional>
#include <vector>

#include "graft/algebra/expressions/retype.h"
#include "graft/algebra/expressions/utilities.h"
#include "graft/algebra/plans/logical.h"

namespace graft {

// Restates conditions on the columns of a Scan as Relation::supports() takes them: over
// InputColumns of the schema, whose structs have all their fields.
class PushedForm {
 public:
  explicit PushedForm(const ScanNode& scan);
  Expr operator()(const Expr& condition) const;

 private:
  Substitution in_schema_;
  ColumnTypes whole_types_;
};

// For take_over(): the filters with which one scan gives the rows of `plan`. Absent unless that is
// a Scan, or a Filter of one whose conjuncts the relation all answers exactly.
std::optional<Exprs> exact_filters(const Plan& plan);

GRAFT_ENUM(FilterOp, equal, not_equal, less, less_or_equal, greater, greater_or_equal, in, is_null,
           is_not_null, starts_with, ends_with, contains);

// A test of one column against constants, for a source that would rather not read expressions.
// Values are ordered as by compare(): strings by their bytes, and NaN last.
struct ColumnFilter {
  // Absent if a pushed filter has no such form.
  static std::optional<ColumnFilter> from(const Expr& filter);

  uint32_t column = 0;  // in the schema
  FilterOp op = FilterOp::equal;
  // Of the column's type, and never NULL: any number for `in`, none for a NULL test, or else one.
  std::vector<Value> values{};

  const Value& value() const { return values.front(); }
  // Whether a row with this in the column passes. A NULL passes only `is_null`.
  bool matches(const Value& cell) const;
};
using ColumnFilters = std::vector<ColumnFilter>;

}  // namespace graft
