#pragma once

// Estimates of single columns, and of their combinations.

#include <span>

#include "graft/algebra/interfaces/source.h"
#include "graft/algebra/interfaces/strategy.h"
#include "graft/planner/cost/distribution.h"

namespace graft::planner {

// Products of row counts stop here, far from infinity.
inline constexpr double most_rows = 1e30;

// One of a table's columns, as a scan of so many rows gives it.
ColumnEstimate estimate_stored(const ColumnStatistics& statistics, const AttributeRef& attribute,
                               double rows);
// A column about which nothing is known.
ColumnEstimate unknown_column(DataType type, double rows);
// The values that an expression takes over the rows of `input`.
ColumnEstimate estimate_values(const Expr& expr, const Estimate& input);
// The same for an aggregate, with one value for each of so many groups.
ColumnEstimate estimate_aggregate(const Expr& aggregate, const Estimate& input, double groups);

// Adds the values of `part`, which has that share of the rows of the two together.
void unite(ColumnEstimate& column, const ColumnEstimate& part, double share);

// How many of the `distinct` values in so many rows are left once a random share of them is kept.
double thinned(double distinct, double rows, double share);
// Keeps a random share of the rows.
Estimate thinned(Estimate estimate, double share);

// How many combinations some columns can have, given one measure of each.
double combinations(std::span<const ColumnEstimate> columns, double ColumnEstimate::* measure);

}  // namespace graft::planner
