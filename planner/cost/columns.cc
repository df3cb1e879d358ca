#include "graft/planner/cost/columns.h"

#include <absl/container/inlined_vector.h>

#include <cmath>

#include "graft/algebra/algebra.h"

namespace graft::planner {
namespace {

using Range = ColumnEstimate::Range;

constexpr double unknown_null_share = 0.05;

std::optional<Range> range_of(const ColumnStatistics& statistics) {
  if (!statistics.min || !statistics.max) return std::nullopt;
  const auto min = position_of(*statistics.min);
  const auto max = position_of(*statistics.max);
  if (!min || !max || *min > *max) return std::nullopt;
  return Range{.min = *min, .max = *max, .step = step_of(statistics.min->type())};
}

bool keeps_position(DataType from, DataType to) {
  return (from.is_numeric() && to.is_numeric()) || (from.is_datetime() && to.is_datetime());
}

// How many values a part of a date or a time can have.
std::optional<double> values_of_field(std::string_view function, const ColumnEstimate& operand) {
  if (function == "year" && operand.range)
    return (operand.range->max - operand.range->min) / 365 + 1;
  static constexpr std::pair<std::string_view, double> fields[] = {
      {"quarter", 4}, {"month", 12},  {"weekofyear", 53}, {"day", 31},  {"dayofmonth", 31},
      {"weekday", 7}, {"minute", 60}, {"dayofweek", 7},   {"hour", 24}, {"dayofyear", 366}};
  for (const auto& [name, values] : fields) {
    if (name == function) return values;
  }
  return std::nullopt;
}

// What the operator at the top of `expr` makes of the one column that it reads.
void apply_operator(const Expr& expr, const ColumnEstimate& operand, ColumnEstimate& result) {
  std::optional<double> most;
  if (const auto* call = expr.as(Call)) most = values_of_field(call->function.name, operand);
  const auto* arithmetic = expr.as(Arithmetic);
  const auto* literal = arithmetic ? arithmetic->right.as(Literal) : nullptr;
  if (const auto amount = literal ? position_of(literal->value) : std::nullopt) {
    if (expr.is(Remainder) && type_of(expr).is_integral()) most = std::max(1.0, std::abs(*amount));
    const bool shifts = (expr.is(Add) || expr.is(Subtract)) && type_of(expr).is_numeric();
    if (shifts && arithmetic->left.is(Attribute) && operand.range) {
      result.range = operand.range;
      result.range->min += expr.is(Add) ? *amount : -*amount;
      result.range->max += expr.is(Add) ? *amount : -*amount;
    }
  }
  result.domain = most ? std::min(*most, operand.domain) : operand.domain;
  result.distinct = std::min(result.distinct, result.domain);
  result.guessed = !most;
}

// A function of columns has no more values than they have combinations.
ColumnEstimate estimate_computed(const Expr& expr, const Estimate& input) {
  ColumnEstimate result = unknown_column(type_of(expr), input.rows);
  if (!nullable(expr)) result.null_share = 0;
  if (const auto* literal = expr.as(Literal); literal && literal->value.is_null()) {
    result.null_share = 1;
  }
  if (!deterministic(expr)) return result;
  absl::InlinedVector<ColumnEstimate, 4> operands;
  for (const ColumnId id : references(expr).ids()) {
    const auto found = input.columns.find(id);
    if (found == input.columns.end()) return result;
    operands.push_back(found->second);
  }
  result.distinct = std::min(result.distinct, combinations(operands, &ColumnEstimate::distinct));
  result.domain = result.distinct;
  if (operands.size() == 1) apply_operator(expr, operands[0], result);
  return result;
}

}  // namespace

ColumnEstimate estimate_stored(const ColumnStatistics& statistics, const AttributeRef& attribute,
                               double rows) {
  ColumnEstimate column = unknown_column(attribute->type, rows);
  column.range = range_of(statistics);
  if (statistics.distinct) {
    column.distinct = std::clamp(*statistics.distinct, 1.0, rows);
    column.guessed = false;
  }
  if (const double step = step_of(attribute->type); column.range && step > 0) {
    column.distinct = std::min(column.distinct, (column.range->max - column.range->min) / step + 1);
  }
  column.domain = column.distinct;
  if (statistics.nulls) column.null_share = std::clamp(*statistics.nulls / rows, 0.0, 1.0);
  if (!attribute->nullable) column.null_share = 0;
  return column;
}

ColumnEstimate unknown_column(DataType type, double rows) {
  const double values = type.is(TypeId::boolean) ? std::min(rows, 2.0) : rows;
  return {
      .distinct = values, .domain = values, .null_share = unknown_null_share, .table_rows = rows};
}

ColumnEstimate estimate_values(const Expr& expr, const Estimate& input) {
  const Expr* value = &expr;
  if (const auto* alias = value->as(Alias)) value = &alias->child;
  if (const auto* cast = value->as(Conversion);
      cast && keeps_position(type_of(cast->child), cast->type)) {
    value = &cast->child;
  }
  if (const auto* attribute = value->as(Attribute)) {
    const auto found = input.columns.find(attribute->id);
    if (found != input.columns.end()) return found->second;
  }
  return estimate_computed(*value, input);
}

ColumnEstimate estimate_aggregate(const Expr& aggregate, const Estimate& input, double groups) {
  ColumnEstimate result = unknown_column(type_of(aggregate), groups);
  const Expr value = without_alias(aggregate);
  const auto* call = value.as(AggregateCall);
  if (!call || call->arguments.size() != 1) return result;

  const std::string& name = call->function.name;
  const double group_size = input.rows / groups;
  const ColumnEstimate argument = estimate_values(call->arguments[0], input);
  if (name == "count") {
    result.range = {1, 2 * group_size, true};
  } else if (name == "sum" && argument.range) {
    result.range = {argument.range->min * group_size, argument.range->max * group_size, true};
  } else if (name == "min" || name == "max" || name == "avg") {
    result.range = argument.range;
    if (result.range) result.range->rough = true;
  }
  return result;
}

// Inputs with the same column mostly share its values, so the one with the most speaks for all.
void unite(ColumnEstimate& column, const ColumnEstimate& part, double share) {
  const double null_share = std::lerp(column.null_share, part.null_share, share);
  if (column.null_share == 1 || share == 1) {
    column = part;
  } else if (part.null_share < 1) {
    const bool apart = column.range && part.range &&
                       (column.range->max < part.range->min || part.range->max < column.range->min);
    // A constant mostly says which input a row came from.
    column.domain = apart || part.domain == 1 ? column.domain + part.domain
                                              : std::max(column.domain, part.domain);
    column.distinct = std::min(column.distinct + part.distinct, column.domain);
    column.guessed |= part.guessed;
    if (column.range && part.range) {
      column.range->min = std::min(column.range->min, part.range->min);
      column.range->max = std::max(column.range->max, part.range->max);
      column.range->rough |= part.range->rough;
    } else {
      column.range.reset();
    }
    if (column.source != part.source) {
      column.source = nullptr;
      column.table = 0;
      column.table_rows += part.table_rows;
    }
    column.avoidable_cost += part.avoidable_cost;
  }
  column.null_share = null_share;
}

double thinned(double distinct, double rows, double share) {
  if (share >= 1) return distinct;
  const double copies = std::max(1.0, rows / distinct);
  if (copies * share > 20) return distinct;
  return std::max(1.0, distinct * (1 - std::pow(1 - share, copies)));
}

Estimate thinned(Estimate estimate, double share) {
  for (auto& [id, column] : estimate.columns) {
    column.distinct = thinned(column.distinct, estimate.rows, share);
  }
  estimate.rows *= share;
  return estimate;
}

double combinations(std::span<const ColumnEstimate> columns, double ColumnEstimate::* measure) {
  struct Table {
    ColumnId id;
    double combinations;
  };
  absl::InlinedVector<Table, 4> tables;
  double product = 1;
  for (const ColumnEstimate& column : columns) {
    const auto table = std::ranges::find(tables, column.table, &Table::id);
    if (column.table == 0) {
      product = std::min(most_rows, product * column.*measure);
    } else if (table == tables.end()) {
      tables.push_back({column.table, column.*measure});
    } else {
      table->combinations = std::min(column.table_rows, table->combinations * column.*measure);
    }
  }
  for (const Table& table : tables) product = std::min(most_rows, product * table.combinations);
  return product;
}

}  // namespace graft::planner
