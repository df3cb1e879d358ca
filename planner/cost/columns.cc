#include "graft/planner/cost/columns.h"

#include <absl/container/inlined_vector.h>

#include <cmath>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/source.h"

namespace graft::planner {
namespace {

using Range = ColumnEstimate::Range;

constexpr double unknown_table_rows = 100'000;
constexpr double unknown_null_share = 0.05;
constexpr double microseconds_a_day = 86'400e6;

std::optional<Range> range_of(const ColumnStatistics& statistics) {
  if (!statistics.min || !statistics.max) return std::nullopt;
  const auto min = position_of(*statistics.min);
  const auto max = position_of(*statistics.max);
  return min && max && *min <= *max ? std::optional(Range{*min, *max}) : std::nullopt;
}

ColumnEstimate from_statistics(const ColumnStatistics& statistics, const AttributeRef& attribute,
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

bool keeps_position(DataType from, DataType to) {
  return (from.is_numeric() && to.is_numeric()) || (from.is_datetime() && to.is_datetime());
}

// A function of columns has no more values than they have combinations.
ColumnEstimate estimate_computed(const Expr& expr, const Estimate& input) {
  ColumnEstimate result = unknown_column(type_of(expr), input.rows);
  if (!deterministic(expr)) return result;
  absl::InlinedVector<ColumnEstimate, 4> operands;
  for (const ColumnId id : references(expr).ids()) {
    const auto found = input.columns.find(id);
    if (found == input.columns.end()) return result;
    operands.push_back(found->second);
  }
  result.distinct = std::min(result.distinct, combinations(operands, &ColumnEstimate::distinct));
  result.domain = operands.size() == 1 ? operands[0].domain : result.distinct;
  return result;
}

}  // namespace

double step_of(DataType type) {
  if (type.is(TypeId::decimal)) return std::pow(10.0, -type.scale());
  if (type.is(TypeId::timestamp) || type.is(TypeId::timestamp_ntz)) return 1 / microseconds_a_day;
  return type.storage() <= Storage::i128 ? 1 : 0;
}

std::optional<double> position_of(const Value& value) {
  if (value.is_null() || value.type().storage() >= Storage::string) return std::nullopt;
  if (!value.type().is_floating()) return static_cast<double>(value.wide()) * step_of(value.type());
  return std::abs(value.real()) < 1e150 ? std::optional(value.real()) : std::nullopt;
}

Estimate estimate_scan(const RelationRef& relation, const Ordinals& ordinals,
                       const Attributes& output) {
  Estimate scan{std::max(1.0, relation->estimated_rows().value_or(unknown_table_rows))};
  scan.columns.reserve(output.size());
  for (size_t i = 0; i < output.size(); ++i) {
    ColumnEstimate column =
        from_statistics(relation->statistics(ordinals[i]), output[i], scan.rows);
    column.table = output[0]->id;
    scan.columns.emplace(output[i]->id, column);
  }
  return scan;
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
