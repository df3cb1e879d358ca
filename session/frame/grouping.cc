// The operators that aggregate or reshape.

#include "graft/algebra/plans/table_operators.h"
#include "graft/session/frame/deferred.h"
#include "graft/session/frame/frame.h"
#include "graft/session/frame/functions.h"

namespace graft {
namespace {

// As spark.sql.pivotMaxValues.
constexpr size_t max_pivot_values = 10'000;

Exprs grouping_clause(Exprs keys, GroupedFrame::Sets sets) {
  std::ranges::transform(keys, keys.begin(), frames::without_name);
  if (sets == GroupedFrame::Sets::one || keys.empty()) return keys;
  for (Expr& key : keys) key = Tuple(Exprs{key});
  return {sets == GroupedFrame::Sets::rollup ? Expr(Rollup(keys)) : Cube(keys)};
}

// Under grouping sets, the analyzer has the columns that it finds by name as nullable.
Exprs as_seen(Exprs exprs, GroupedFrame::Sets sets) {
  if (sets == GroupedFrame::Sets::one) return exprs;
  for (Expr& expr : exprs) {
    expr = expr.transform(GRAFT_CASES {
      GRAFT_CASE((column), column = Attribute.where()) { return as_nullable(column); };
    });
  }
  return exprs;
}

}  // namespace

GroupedFrame::GroupedFrame(DataFrame rows, Cols keys, Sets sets)
    : rows_(std::move(rows)), keys_(std::move(keys)), sets_(sets) {
  // A wrong key throws here.
  if (!keys_.empty()) rows_.select(keys_);
}

DataFrame GroupedFrame::agg(const Cols& aggregates) const {
  const frames::Frame& frame = rows_.frame();
  const Exprs keys = as_seen(frame.bind(frames::spread(keys_)), sets_);
  const Exprs values = as_seen(frame.bind(frames::spread(aggregates)), sets_);
  const auto grouped = [&](const Plan& plan) {
    const DataFrame groups = frame.then(plan);
    return keys.empty() ? groups : groups.frame().standing_for(rows_.select(keys_).frame().scope());
  };
  if (pivot_key_) {
    return grouped(GroupedPivot(keys, values, frame.bind(pivot_key_->expr()),
                                frame.bind(frames::exprs_of(pivot_values_)), frame.input()));
  }
  Exprs columns = keys;
  columns.insert(columns.end(), values.begin(), values.end());
  // With no keys, HAVING makes one group of all the rows, even if nothing aggregates.
  const Expr having = keys.empty() ? Literal(true) : Expr();
  return grouped(Select(false, columns, grouping_clause(keys, sets_), having, {}, frame.input()));
}

DataFrame GroupedFrame::count() const { return agg(fn::count("*").as("count")); }

GroupedFrame GroupedFrame::pivoted(const Col& key, Cols values) const {
  if (sets_ != Sets::one || pivot_key_) {
    throw Error("UNSUPPORTED_FEATURE.PIVOT_AFTER_GROUP_BY", "pivot() must follow group_by().");
  }
  const DataFrame keys = rows_.select(key.as("key"));
  if (values.empty()) {
    const Result found = keys.distinct().order_by("key").limit(max_pivot_values + 1).collect();
    if (found.row_count() > max_pivot_values) {
      throw Error("TOO_MANY_PIVOT_VALUES",
                  fmt::format("The pivot column has more than {} values. List those to keep.",
                              max_pivot_values));
    }
    for (const auto& row : found.rows()) values.emplace_back(row[0]);
  }
  GroupedFrame result = *this;
  result.pivot_key_ = Col(frames::without_name(key.expr()));
  result.pivot_values_ = std::move(values);
  return result;
}

DataFrame DataFrame::unpivot(const ColumnNames& ids, const ColumnNames& values,
                             std::string name_column, std::string value_column) const {
  Cols columns;
  for (const std::string& name : ids) columns.emplace_back(frame_->column(name));
  Exprs groups;
  for (const std::string& name : values) {
    // A copy, since a column may be an id as well.
    const std::string copy = fmt::format("value#{}", groups.size());
    columns.push_back(Col(frame_->column(name)).as(copy));
    groups.push_back(UnresolvedAlias(Tuple(Exprs{col(copy).expr()}), frame_->column(name)->name));
  }
  if (groups.empty()) {
    throw Error("UNPIVOT_REQUIRES_VALUE_COLUMNS", "unpivot() needs at least one value column.");
  }
  const DataFrame chosen = select(columns);
  const frames::Scope& scope = chosen.frame().scope();
  return chosen.frame()
      .then(Unpivot(ColumnNames{std::move(value_column)}, std::move(name_column), groups, true,
                    chosen.frame().input()))
      .frame()
      .standing_for({scope.begin(), scope.begin() + std::ssize(ids)});
}

DataFrame DataFrame::describe(const ColumnNames& columns) const {
  Attributes described;
  for (const std::string& name : columns) described.push_back(frame_->column(name));
  if (columns.empty()) described = frame_->visible();
  std::erase_if(described, [](const AttributeRef& column) {
    return !column->type.is_numeric() && !column->type.is(TypeId::string);
  });

  Cols rows;
  for (const char* statistic : {"count", "mean", "stddev", "min", "max"}) {
    const bool needs_numbers =
        statistic == std::string("mean") || statistic == std::string("stddev");
    Cols cells{lit(statistic).as("summary")};
    for (const AttributeRef& column : described) {
      const bool converts = needs_numbers && !column->type.is_numeric();
      const Col value = converts ? Col(column).try_cast(TypeId::float64) : Col(column);
      cells.push_back(fn::Named{statistic}(value).cast(TypeId::string).as(column->name));
    }
    rows.push_back(fn::record.call(cells));
  }
  return agg(fn::array.call(rows).as("rows")).select(fn::Named{"inline"}("rows"));
}

}  // namespace graft
