#pragma once

// What the runtime's work costs, in nanoseconds on one core. Only the ratios matter.

#include "graft/algebra/expressions/attribute.h"

namespace graft::planner {

// Each of these is for one row.
inline constexpr double scan_cost_per_column = 0.2;
// A source that can run parts of queries is another program, and its rows come over a wire.
inline constexpr double transfer_cost_per_column = 30;
inline constexpr double join_filter_cost = 1;
double expression_cost(const Expr& expr);
double expression_cost(const Exprs& exprs);
double build_cost(double table_rows, double width);
double probe_cost(double table_rows);
double pair_cost(double build_width);
double grouping_cost(double groups);
double sorting_cost(double rows_kept);

// Whether a conjunct costs no more than a join filter, and so should run before any.
bool is_cheap(const Expr& conjunct);

// The bytes of a row, without those of long strings.
double width_of(const Attributes& columns);

}  // namespace graft::planner
