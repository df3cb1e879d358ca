#include "graft/algebra/interfaces/pushed_filters.h"

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/source.h"
#include "graft/rules/first_value.h"

namespace graft {
namespace {

using enum FilterOp;
using Simple = std::optional<ColumnFilter>;

Simple against(uint32_t column, FilterOp op, const Value& value) {
  if (value.is_null()) return std::nullopt;
  return ColumnFilter{column, op, {value}};
}

// A plugin may have added members to the families.
std::optional<FilterOp> op_of(const Expr& test) {
  if (test.is(EqualTo) || test.is(EqualNullSafe)) return equal;
  if (test.is(LessThan)) return less;
  if (test.is(LessThanOrEqual)) return less_or_equal;
  if (test.is(GreaterThan)) return greater;
  if (test.is(GreaterThanOrEqual)) return greater_or_equal;
  if (test.is(StartsWith)) return starts_with;
  if (test.is(EndsWith)) return ends_with;
  if (test.is(Contains)) return FilterOp::contains;
  return std::nullopt;
}

GRAFT_RULE_TO(ToColumnFilter, Simple) {
  GRAFT_CASE((column), InputColumn(column, _)) { return against(column, equal, true); };
  GRAFT_CASE((column), Not(InputColumn(column, _))) { return against(column, equal, false); };
  GRAFT_CASE((column), IsNull(InputColumn(column, _))) { return ColumnFilter{column, is_null}; };
  GRAFT_CASE((column), IsNotNull(InputColumn(column, _))) {
    return ColumnFilter{column, is_not_null};
  };
  GRAFT_CASE((column, value), Not(commutes(EqualTo(InputColumn(column, _), Literal(value))))) {
    return against(column, not_equal, value);
  };
  GRAFT_CASE((test, column, value), test = Comparison(InputColumn(column, _), Literal(value))) {
    const auto op = op_of(test);
    return op ? against(column, *op, value) : Simple();
  };
  GRAFT_CASE((test), test = Comparison(Literal(_), InputColumn(_, _)), when(op_of(test))) {
    return ColumnFilter::from(mirrored(test));
  };
  GRAFT_CASE((test, column, value), test = StringTest(InputColumn(column, _), Literal(value))) {
    const auto op = op_of(test);
    return op ? against(column, *op, value) : Simple();
  };
  GRAFT_CASE((column, candidates), In(InputColumn(column, _), candidates)) {
    ColumnFilter filter{column, in};
    for (const Expr& candidate : candidates) {
      const auto* literal = candidate.as(Literal);
      if (!literal) return {};
      if (!literal->value.is_null()) filter.values.push_back(literal->value);
    }
    return filter;
  };
}

}  // namespace

PushedForm::PushedForm(const ScanNode& scan) {
  const Schema& schema = scan.relation->schema();
  for (size_t i = 0; i < scan.output.size(); ++i) {
    const DataType type = schema[scan.ordinals[i]].type;
    in_schema_.emplace(scan.output[i]->id, InputColumn(scan.ordinals[i], type));
    if (type != scan.output[i]->type) whole_types_.emplace(scan.output[i]->id, type);
  }
}

Expr PushedForm::operator()(const Expr& condition) const {
  return substitute(retyped(condition, whole_types_), in_schema_);
}

std::optional<Exprs> exact_filters(const Plan& plan) {
  if (plan.is(Scan)) return Exprs();
  const auto* filter = plan.as(Filter);
  const auto* scan = filter ? filter->child.as(Scan) : nullptr;
  if (!scan || !deterministic(filter->condition) || can_fail(filter->condition)) return {};
  const PushedForm pushed_form(*scan);
  Exprs filters = conjuncts(filter->condition);
  for (Expr& test : filters) {
    test = pushed_form(test);
    if (scan->relation->supports(test) != FilterSupport::exact) return {};
  }
  return filters;
}

Simple ColumnFilter::from(const Expr& filter) {
  static const Rule cases = ToColumnFilter();
  Context context;
  return first_value<Simple>(cases, filter, context);
}

bool ColumnFilter::matches(const Value& cell) const {
  if (cell.is_null()) return op == is_null;
  const auto is_cell = [&](const Value& value) { return compare(cell, value) == 0; };
  switch (op) {
    case equal:
    case in:
      return std::ranges::any_of(values, is_cell);
    case not_equal:
      return !is_cell(value());
    case less:
      return compare(cell, value()) < 0;
    case less_or_equal:
      return compare(cell, value()) <= 0;
    case greater:
      return compare(cell, value()) > 0;
    case greater_or_equal:
      return compare(cell, value()) >= 0;
    case starts_with:
      return cell.bytes().starts_with(value().bytes());
    case ends_with:
      return cell.bytes().ends_with(value().bytes());
    case FilterOp::contains:
      return cell.bytes().find(value().bytes()) != std::string::npos;
    default:
      return op == is_not_null;
  }
}

}  // namespace graft
