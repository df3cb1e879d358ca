#pragma once

// Estimates of single columns, and of their combinations.

#include <optional>
#include <span>

#include "graft/algebra/data/value.h"
#include "graft/algebra/interfaces/strategy.h"

namespace graft::planner {

// Products of row counts stop here, far from infinity.
inline constexpr double most_rows = 1e30;

// A value in the units of ColumnEstimate::Range, and the gap between neighbouring values of a type.
std::optional<double> position_of(const Value& value);
double step_of(DataType type);

Estimate estimate_scan(const RelationRef& relation, const Ordinals& ordinals,
                       const Attributes& output);

// A column about which nothing is known.
ColumnEstimate unknown_column(DataType type, double rows);
// The values that an expression takes over the rows of `input`.
ColumnEstimate estimate_values(const Expr& expr, const Estimate& input);
// The same for an aggregate, with one value for each of so many groups.
ColumnEstimate estimate_aggregate(const Expr& aggregate, const Estimate& input, double groups);

// How many of the `distinct` values in so many rows are left once a random share of them is kept.
double thinned(double distinct, double rows, double share);
// Keeps a random share of the rows.
Estimate thinned(Estimate estimate, double share);

// How many combinations some columns can have, given one measure of each.
double combinations(std::span<const ColumnEstimate> columns, double ColumnEstimate::* measure);

}  // namespace graft::planner
