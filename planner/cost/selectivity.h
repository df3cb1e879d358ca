#pragma once

// What conditions keep, judged by ranges, distinct counts, common values and defaults.

#include <span>

#include "graft/algebra/interfaces/strategy.h"

namespace graft::planner {

// Takes conjuncts one after another, so that two bounds on one column make one range.
class Restriction {
 public:
  Restriction(const Exprs& conjuncts, const Estimate& input) : Restriction(conjuncts, input, 0) {}

  // The share of the input's rows that is kept.
  double share() const { return share_; }
  // What is left of the input, given the best figure for that share.
  Estimate result(double share) const;

 private:
  Restriction(const Exprs& conjuncts, const Estimate& input, int depth);

  double take(const Expr& conjunct);
  double take_any(const Exprs& choices);
  double take_comparison(const Expr& comparison);
  double take_equality(const Expr& left, const Expr& right);
  double take_values(const Expr& operand, std::span<const Expr> candidates);
  double take_bound(const Expr& operand, double bound, bool is_upper, bool inclusive);
  double share_alone(const Expr& condition) const;

  ColumnEstimate values_of(const Expr& operand) const;
  void note(const Expr& operand, ColumnEstimate column);

  const Estimate& input_;
  int depth_;  // of the Ors and Nots around the conjuncts
  absl::flat_hash_map<ColumnId, ColumnEstimate> narrowed_;
  double share_ = 1;
};

}  // namespace graft::planner
