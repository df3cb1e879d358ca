#include "graft/planner/cost/join_model.h"

#include <cmath>

#include "graft/algebra/algebra.h"
#include "graft/planner/cost/columns.h"
#include "graft/planner/cost/costs.h"
#include "graft/planner/cost/ranges.h"
#include "graft/planner/cost/selectivity.h"
#include "graft/planner/cost/skew.h"
#include "graft/planner/cost/tables.h"

namespace graft::planner {
namespace {

// People ask for the rows without a match because they expect some.
constexpr double least_unmatched_share = 0.1;
constexpr double least_padded_share = 0.02;

using Columns = absl::InlinedVector<ColumnEstimate, 2>;

// The share of a side's rows whose keys the other side could have.
double inside_share(const JoinInputs& inputs, Side side) {
  double share = 1;
  for (const KeyEstimate& key : inputs.keys) share *= key.inside[side];
  return share;
}

Columns keys_of(const JoinInputs& inputs, Side side) {
  Columns columns;
  for (const KeyEstimate& key : inputs.keys) {
    columns.emplace_back(key.sides[side]).table_rows *= inside_share(inputs, side);
  }
  return columns;
}

bool from_one_table(const Columns& columns) {
  return std::ranges::all_of(columns, [&](const ColumnEstimate& column) {
    return column.table != 0 && column.table == columns[0].table;
  });
}

// Not if one of the columns has more values in its table than its partner has in the other.
bool may_refer(const Columns& columns, const Columns& partners) {
  return std::ranges::equal(columns, partners, [](const auto& column, const auto& partner) {
    if (!column.source || !partner.source) return true;
    const ColumnEstimate& whole = column.source->whole();
    return whole.guessed || whole.domain <= 1.15 * partner.source->whole().domain;
  });
}

// How many values the keys together are drawn from. Several keys between the same two tables are
// one composite key. Mostly the larger refers to the smaller, but returns refer to sales.
double key_domain(const JoinInputs& inputs) {
  double widest = 1;
  for (const KeyEstimate& key : inputs.keys) {
    widest = std::max({widest, key.sides[left_side].domain, key.sides[right_side].domain});
  }
  if (inputs.keys.size() < 2) return widest;
  const Columns left = keys_of(inputs, left_side);
  const Columns right = keys_of(inputs, right_side);
  const double on_left = combinations(left, &ColumnEstimate::domain);
  const double on_right = combinations(right, &ColumnEstimate::domain);
  const bool to_smaller = from_one_table(left) && from_one_table(right) &&
                          (on_left > on_right ? may_refer(left, right) : may_refer(right, left));
  return std::max(widest, to_smaller ? std::min(on_left, on_right) : std::max(on_left, on_right));
}

double distinct_keys(const JoinInputs& inputs, Side side) {
  double product = 1;
  for (const KeyEstimate& key : inputs.keys) {
    product = std::min(inputs.rows[side], product * key.sides[side].distinct);
  }
  return product;
}

// A table's column whose values nobody counted is taken to refer to the one that it is joined with,
// and so to fill its range no more densely.
void tighten_guess(ColumnEstimate& column, const ColumnEstimate& partner) {
  if (!column.guessed || column.table == 0 || partner.table == 0) return;
  double spread = 1;
  if (column.range && partner.range) {
    spread =
        (column.range->max - column.range->min + 1) / (partner.range->max - partner.range->min + 1);
  }
  column.domain = std::min(column.domain, partner.domain * std::max(1.0, spread));
  column.distinct = std::min(column.distinct, column.domain);
}

// Without a sample, nothing says where the keys lie that a filter has left of a table. People ask
// for the year that they have sales in, so keys that fit in the partner's range are taken to.
bool is_likely_inside(const ColumnEstimate& column, const ColumnEstimate& narrowed,
                      const ColumnEstimate& partner) {
  if (column.distinct > 0.7 * narrowed.domain || column.domain < 0.9 * column.table_rows) {
    return false;
  }
  const bool refers = partner.table_rows > column.table_rows;
  const bool is_filtered = partner.source && partner.source->whole().range &&
                           (partner.range->min > partner.source->whole().range->min ||
                            partner.range->max < partner.source->whole().range->max);
  return refers && !is_filtered && column.source && !distribution_of(column);
}

// Drops the values that lie outside the partner's range, and returns the share of the rows left.
double narrow_to(ColumnEstimate& column, const ColumnEstimate& partner) {
  if (!column.range || !partner.range || column.range->rough || partner.range->rough) return 1;
  if (partner.range->min <= column.range->min && partner.range->max >= column.range->max) return 1;
  const ColumnEstimate before = column;
  const double share = narrow(column, partner.range->min, partner.range->max);
  // Nobody joins for no rows, so at least one value is inside.
  if (!is_likely_inside(before, column, partner)) return std::max(share, 1 / before.distinct);
  column.distinct = before.distinct;
  return 1;
}

}  // namespace

KeyEstimate::KeyEstimate(const ColumnEstimate& left, const ColumnEstimate& right, bool null_safe)
    : sides{left, right}, null_safe(null_safe) {
  tighten_guess(sides[left_side], right);
  tighten_guess(sides[right_side], left);
  inside[left_side] = narrow_to(sides[left_side], right) * (null_safe ? 1 : 1 - left.null_share);
  inside[right_side] = narrow_to(sides[right_side], left) * (null_safe ? 1 : 1 - right.null_share);
}

double KeyEstimate::matched_share(Side side) const {
  const double domain = std::max(sides[left_side].domain, sides[right_side].domain);
  return inside[side] * std::min(1.0, sides[other(side)].distinct / domain);
}

JoinInputs join_inputs(JoinType type, const Plan& left, const Plan& right,
                       const JoinCondition& condition, Estimator& estimator) {
  const Estimate& on_left = estimator.of(left);
  const Estimate& on_right = estimator.of(right);
  JoinInputs inputs{.type = type,
                    .rows = {on_left.rows, on_right.rows},
                    .width = {width_of(output_of(left)), width_of(output_of(right))}};
  for (const Expr& key : condition.keys) {
    const auto& [a, b] = *key.as(Comparison);
    inputs.keys.emplace_back(estimate_values(a, on_left), estimate_values(b, on_right),
                             key.is(EqualNullSafe));
  }
  if (!condition.residual.empty()) {
    Estimate both{on_left.rows * on_right.rows, on_left.columns};
    both.columns.insert(on_right.columns.begin(), on_right.columns.end());
    inputs.residual_share = Restriction(condition.residual, both).share();
  }
  return inputs;
}

JoinModel::JoinModel(const JoinInputs& inputs) : inputs_(inputs) {
  const double domain = key_domain(inputs);
  const std::array inside{inside_share(inputs, left_side), inside_share(inputs, right_side)};
  pairs_ = inputs.rows[left_side] * inside[left_side] * inputs.rows[right_side] *
           inside[right_side] / domain;
  if (inputs.keys.size() == 1) {
    pairs_ *= match_factor(inputs.keys[0].sides[left_side], inputs.keys[0].sides[right_side]);
  }
  for (const Side side : {left_side, right_side}) {
    const double keys = std::min(domain, distinct_keys(inputs, other(side)));
    matched_[side] = inside[side] * keys / domain;
    if (inputs.residual_share < 1) {
      const double partners = inputs.rows[other(side)] * inside[other(side)] / keys;
      matched_[side] *= 1 - std::pow(1 - inputs.residual_share, partners);
    }
  }

  const double left_rows = inputs.rows[left_side];
  if (inputs.type == JoinType::semi) {
    rows_ = left_rows * matched_[left_side];
  } else if (inputs.type == JoinType::anti) {
    rows_ = left_rows * std::max(least_unmatched_share, 1 - matched_[left_side]);
  } else if (inputs.type == JoinType::single) {
    rows_ = left_rows;
  } else {
    rows_ = pairs_ * inputs.residual_share;
    for (const Side side : {left_side, right_side}) {
      if (keeps_unmatched(side)) rows_ += inputs.rows[side] * (1 - matched_[side]);
    }
  }
  rows_ = std::clamp(rows_, 1.0, most_rows);
}

bool JoinModel::keeps_unmatched(Side side) const {
  using enum JoinType;
  const JoinType type = inputs_.type;
  if (side == right_side) return type == right || type == full;
  return type == left || type == full || type == anti || type == single;
}

bool JoinModel::pads(Side side) const { return keeps_unmatched(other(side)); }

JoinCost JoinModel::cost(Side build) const {
  const Side probe = other(build);
  const double build_rows = inputs_.rows[build];
  const double probe_rows = inputs_.rows[probe];
  JoinCost cost{.build = build, .can_filter = !keeps_unmatched(probe)};
  cost.building = build_rows * build_cost(build_rows, inputs_.width[build]);

  double avoidable = 0;
  for (const KeyEstimate& key : inputs_.keys) {
    if (!cost.can_filter || key.null_safe) continue;
    avoidable = std::max(avoidable, key.sides[probe].avoidable_cost);
    const double share = key.matched_share(probe);
    if (share > useful_filter_share) continue;
    cost.probing += probe_rows * cost.filtered_share * join_filter_cost;
    cost.filtered_share *= share;
    cost.saved = std::max(cost.saved, key.sides[probe].avoidable_cost * (1 - share));
  }
  cost.unsaved = avoidable - cost.saved;
  cost.probing += probe_rows * cost.filtered_share * probe_cost(build_rows);

  // A probe row that only asks whether it has a match stops at the first.
  const bool asks = inputs_.type == JoinType::semi || inputs_.type == JoinType::anti;
  const bool stops = asks && probe == left_side && inputs_.residual_share == 1;
  const double pairs = stops ? probe_rows * matched_[probe] : pairs_;
  cost.pairing = pairs * pair_cost(asks ? 0 : inputs_.width[build]);
  return cost;
}

JoinCost JoinModel::least_cost() const {
  const JoinCost right_builds = cost(right_side);
  if (inputs_.type == JoinType::single) return right_builds;
  const JoinCost left_builds = cost(left_side);
  return left_builds.total() < right_builds.total() ? left_builds : right_builds;
}

ColumnEstimate JoinModel::column_after(ColumnEstimate column, Side side,
                                       const JoinCost& cost) const {
  const double rows = inputs_.rows[side];
  const bool anti = inputs_.type == JoinType::anti;
  const double kept = anti ? rows_ / rows : keeps_unmatched(side) ? 1 : matched_[side];
  column.distinct = std::min(rows_, thinned(column.distinct, rows, kept));
  if (!keeps_unmatched(side) && column.source) {
    for (const KeyEstimate& key : inputs_.keys) {
      const ColumnEstimate& own = key.sides[side];
      if (!own.source || own.source->whole().table != column.source->whole().table) continue;
      if (const auto stretch = stretch_of(own)) confine(column, *stretch);
    }
  }

  double& avoidable = column.avoidable_cost;
  if (pads(side)) {
    avoidable = 0;
    const double padded = inputs_.rows[other(side)] * (1 - matched_[other(side)]) / rows_;
    column.null_share = std::clamp(std::max(padded, least_padded_share), column.null_share, 1.0);
  } else if (side == cost.build) {
    // A smaller build side makes this join's own filters stricter.
    avoidable += cost.building + cost.pairing;
    if (cost.can_filter) avoidable += cost.unsaved + cost.probing / 2;
  } else {
    avoidable = std::max(avoidable - cost.saved, avoidable * cost.filtered_share);
    avoidable += cost.probing + cost.pairing;
  }
  return column;
}

ColumnEstimate JoinModel::key_after(const KeyEstimate& key, Side side, const JoinCost& cost) const {
  const ColumnEstimate& before = key.sides[side];
  const ColumnEstimate& partner = key.sides[other(side)];
  ColumnEstimate column = column_after(before, side, cost);
  // The values outside the common range are gone from `before` already.
  const double inside = std::max(key.inside[side], 1 / most_rows);
  const double rows = inputs_.rows[side] * inside;
  const double most = std::min(rows_, thinned(before.distinct, rows, matched_[side] / inside));
  column.distinct =
      std::max(1.0, std::min(most, before.distinct * key.matched_share(side) / inside));
  column.domain = std::min(before.domain, partner.domain);
  if (!key.null_safe) column.null_share = 0;
  // A key that others refer to takes on their spread.
  if (inputs_.type == JoinType::inner && partner.table_rows > before.table_rows) {
    column.source = partner.source;
  }
  column.guessed = before.guessed && partner.guessed;
  column.avoidable_cost = column_after(key.sides[cost.build], cost.build, cost).avoidable_cost;
  return column;
}

}  // namespace graft::planner
