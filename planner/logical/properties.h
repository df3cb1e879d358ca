#pragma once

// What several rules ask of expressions and plans, beyond their facts.

#include <optional>

#include "graft/algebra/algebra.h"
#include "graft/algebra/expressions/null_rejection.h"

namespace graft::optimizer {

// Whether an expression may be evaluated for more rows, or more often, than the query asks.
inline bool harmless(const Expr& expr) { return deterministic(expr) && !can_fail(expr); }
bool all_harmless(const Exprs& exprs);
bool all_deterministic(const Exprs& exprs);

inline bool is_null_literal(const Expr& expr) {
  return expr.is(Literal) && expr.as(Literal)->value.is_null();
}
inline bool reads_only(const Expr& expr, const ColumnSet& columns) {
  return columns.includes(references(expr));
}

// An `=` or `<=>` with one operand that reads `first` alone, and one that reads `second` alone.
struct Key {
  Expr first;
  Expr second;
};
std::optional<Key> as_key(const Expr& conjunct, const ColumnSet& first, const ColumnSet& second);

inline bool has_at_most(uint64_t rows, const Plan& plan) {
  return plan.facts().max_rows && *plan.facts().max_rows <= rows;
}
inline bool has_no_rows(const Plan& plan) { return has_at_most(0, plan); }

// Whether a join gives the same without the rows of that side that fail its condition.
constexpr bool filters_left(JoinType type) {
  return type == JoinType::inner || type == JoinType::semi || type == JoinType::right;
}
constexpr bool filters_right(JoinType type) {
  return type != JoinType::right && type != JoinType::full;
}

// What a tree of inner joins joins, which is what the planner puts in order. Any other plan is its
// own one input.
Plans join_inputs(const Plan& plan);

}  // namespace graft::optimizer
