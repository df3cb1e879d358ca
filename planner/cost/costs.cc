#include "graft/planner/cost/costs.h"

#include <cmath>

#include "graft/algebra/algebra.h"

namespace graft::planner {
namespace {

// How often a look-up in a hash table of this many rows misses the processor's caches.
double miss_rate(double rows) { return rows / (rows + 200'000); }

double node_cost(const Expr& expr) {
  if (const auto* comparison = expr.as(Comparison)) {
    return type_of(comparison->left).storage() >= Storage::string ? 1 : 0.25;
  }
  if (const auto* in = expr.as(In)) return in->candidates.size() <= 8 ? 1 : 3;
  if (expr.is(Connective) || expr.is(Not) || expr.is(NullTest)) return 0.25;
  if (expr.is(Arithmetic) || expr.is(Conversion)) return 1;
  if (expr.is(Like) || expr.is(Contains)) return 15;
  if (expr.is(StringTest)) return 3;
  return expr.is(Call) ? 10 : 1;
}

}  // namespace

double expression_cost(const Expr& expr) {
  if (expr.size() == 1) return 0;
  double cost = 0;
  walk(expr, [&](const Tree& node) {
    if (node.size() > 1 && Expr::holds(node) && !node.is(Alias)) cost += node_cost(Expr(node));
    return Next::descend;
  });
  return cost;
}

double expression_cost(const Exprs& exprs) {
  double cost = 0;
  for (const Expr& expr : exprs) cost += expression_cost(expr);
  return cost;
}

double build_cost(double table_rows, double width) {
  return 12 + 8 * miss_rate(table_rows) + 0.1 * std::min(width, 128.0);
}

double probe_cost(double table_rows) { return 3 + 7 * miss_rate(table_rows); }

double pair_cost(double build_width) { return 2 + 0.03 * std::min(build_width, 128.0); }

double grouping_cost(double groups) { return 5 + 25 * miss_rate(groups); }

double sorting_cost(double rows_kept) { return 5 + 3 * std::log2(rows_kept + 1); }

bool is_cheap(const Expr& conjunct) {
  return !can_fail(conjunct) && expression_cost(conjunct) <= join_filter_cost;
}

double width_of(const Attributes& columns) {
  size_t width = 0;
  for (const AttributeRef& column : columns) {
    width += column->type.is_nested() ? 64 : slot_size(column->type.storage());
  }
  return static_cast<double>(width);
}

}  // namespace graft::planner
