#include "graft/planner/cost/selectivity.h"

#include "graft/algebra/algebra.h"
#include "graft/planner/cost/columns.h"
#include "graft/planner/cost/ranges.h"
#include "graft/planner/cost/skew.h"

namespace graft::planner {
namespace {

constexpr double unknown_share = 0.5;
constexpr double inequality_share = 1.0 / 3;
constexpr double equality_share = 0.1;
constexpr double pattern_share = 0.05;
constexpr double outlier_share = 0.05;
constexpr int deepest_look = 8;
// The values of a longer IN list are only counted.
constexpr size_t longest_list = 64;
// The values of a table this small are taken to be names, each of one row.
constexpr double lookup_table_rows = 100;

double share_of_one_value(const ColumnEstimate& column) {
  const bool trusted = !column.guessed || column.range || column.domain <= lookup_table_rows;
  return trusted ? 1 / column.domain : equality_share;
}

// Adds other values of the same column.
void widen(ColumnEstimate& column, const ColumnEstimate& other) {
  column.distinct += other.distinct;
  column.domain += other.domain;
  if (!column.range || !other.range) return;
  ColumnEstimate::Range& range = *column.range;
  range.min = std::min(range.min, other.range->min);
  range.max = std::max(range.max, other.range->max);
  if (range.step > 0)
    column.domain = std::min(column.domain, (range.max - range.min) / range.step + 1);
}

}  // namespace

Restriction::Restriction(const Exprs& conjuncts, const Estimate& input, int depth)
    : input_(input), depth_(depth) {
  for (const Expr& conjunct : conjuncts) share_ *= std::clamp(take(conjunct), 0.0, 1.0);
}

Estimate Restriction::result(double share) const {
  Estimate result = thinned(input_, share);
  for (const auto& [id, column] : narrowed_) {
    const auto [entry, added] = result.columns.try_emplace(id, column);
    const double distinct = std::min(entry->second.distinct, column.distinct);
    entry->second = column;
    entry->second.distinct = distinct;
  }
  return result;
}

double Restriction::take(const Expr& conjunct) {
  if (conjunct.is(Comparison)) return take_comparison(conjunct);
  if (const auto* in = conjunct.as(In)) return take_values(in->value, in->candidates);
  if (const auto* test = conjunct.as(NullTest)) {
    const ColumnEstimate column = values_of(test->child);
    if (conjunct.is(IsNull)) return column.null_share;
    note(test->child, column);
    return 1 - column.null_share;
  }
  if (const auto* literal = conjunct.as(Literal)) return literal->value == Value(true) ? 1 : 0;
  if (conjunct.is(Like) || conjunct.is(StringTest)) return pattern_share;
  if (depth_ == deepest_look) return unknown_share;
  if (const auto* negation = conjunct.as(Not)) return 1 - share_alone(negation->child);
  if (const auto* guarded = conjunct.as(PassOnError)) return share_alone(guarded->condition);
  return conjunct.is(Or) ? take_any(disjuncts(conjunct)) : unknown_share;
}

// A column that every choice narrows stays narrow. Otherwise a filter that was derived from this
// one, and put below it, would count twice.
double Restriction::take_any(const Exprs& choices) {
  double dropped = 1;
  std::optional<absl::flat_hash_map<ColumnId, ColumnEstimate>> left;
  for (const Expr& choice : choices) {
    Restriction one(conjuncts(choice), input_, depth_ + 1);
    dropped *= 1 - one.share();
    if (!left) {
      left = std::move(one.narrowed_);
      continue;
    }
    absl::erase_if(*left, [&](const auto& entry) { return !one.narrowed_.contains(entry.first); });
    for (auto& [id, column] : *left) widen(column, one.narrowed_.at(id));
  }
  if (!left) return 0;  // `false OR false` has no choices
  for (auto& [id, column] : *left) {
    const auto before = input_.columns.find(id);
    if (before == input_.columns.end()) continue;
    column.domain = std::min(column.domain, before->second.domain);
    column.distinct = std::min(column.distinct, column.domain);
    narrowed_.try_emplace(id, column);
  }
  return 1 - dropped;
}

double Restriction::share_alone(const Expr& condition) const {
  return Restriction(conjuncts(condition), input_, depth_ + 1).share();
}

double Restriction::take_comparison(const Expr& written) {
  const Expr comparison = written.as(Comparison)->left.is(Literal) ? mirrored(written) : written;
  const auto& [left, right] = *comparison.as(Comparison);
  const auto* literal = right.as(Literal);
  if (comparison.is(EqualTo) || comparison.is(EqualNullSafe)) {
    if (literal) return take_values(left, {&right, 1});
    return take_equality(left, right);
  }
  const auto bound = literal ? position_of(literal->value) : std::nullopt;
  if (!bound) return inequality_share;
  return take_bound(left, *bound, comparison.is(LessThan) || comparison.is(LessThanOrEqual),
                    comparison.is(LessThanOrEqual) || comparison.is(GreaterThanOrEqual));
}

double Restriction::take_equality(const Expr& left, const Expr& right) {
  const ColumnEstimate a = values_of(left);
  const ColumnEstimate b = values_of(right);
  const auto keep_inside = [&](const Expr& operand, ColumnEstimate column, const auto& range) {
    if (range && !range->rough) narrow(column, range->min, range->max);
    column.distinct = std::min(a.distinct, b.distinct);
    note(operand, column);
  };
  keep_inside(left, a, b.range);
  keep_inside(right, b, a.range);
  return std::min(share_of_one_value(a), share_of_one_value(b));
}

double Restriction::take_values(const Expr& operand, std::span<const Expr> candidates) {
  ColumnEstimate column = values_of(operand);
  const auto values = static_cast<double>(candidates.size());
  const double one = share_of_one_value(column);
  double share = one == equality_share ? std::min(unknown_share, values * one) : values * one;

  absl::InlinedVector<double, 4> positions;
  for (const Expr& candidate : candidates.first(values > longest_list ? 0 : candidates.size())) {
    const auto* literal = candidate.as(Literal);
    if (!literal) continue;
    share += skewed_share(column, literal->value).value_or(one) - one;
    if (const auto position = position_of(literal->value)) positions.push_back(*position);
  }
  if (column.range && !positions.empty() && positions.size() == candidates.size()) {
    column.range->min = std::ranges::min(positions);
    column.range->max = std::ranges::max(positions);
  }
  column.domain = std::clamp(values, 1.0, std::max(1.0, column.domain));
  column.distinct = std::min(column.distinct, column.domain);
  note(operand, column);
  return share * (1 - column.null_share);
}

double Restriction::take_bound(const Expr& operand, double bound, bool is_upper, bool inclusive) {
  ColumnEstimate column = values_of(operand);
  if (!column.range) return inequality_share;
  const double gap = inclusive ? 0 : column.range->step;
  const double share = is_upper ? narrow(column, column.range->min, bound - gap)
                                : narrow(column, bound + gap, column.range->max);
  if (column.range->rough) return std::clamp(share, outlier_share, 1 - outlier_share);
  note(operand, column);
  return share * (1 - column.null_share);
}

ColumnEstimate Restriction::values_of(const Expr& operand) const {
  if (const auto* attribute = operand.as(Attribute)) {
    if (const auto found = narrowed_.find(attribute->id); found != narrowed_.end()) {
      return found->second;
    }
  }
  return estimate_values(operand, input_);
}

// Notes what a test has left of a column's values.
void Restriction::note(const Expr& operand, ColumnEstimate column) {
  const auto* attribute = operand.as(Attribute);
  if (!attribute) return;
  column.null_share = 0;
  narrowed_[attribute->id] = column;
}

}  // namespace graft::planner
