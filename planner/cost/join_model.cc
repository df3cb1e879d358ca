#include "graft/planner/cost/join_model.h"

#include <cmath>

#include "graft/algebra/algebra.h"
#include "graft/planner/cost/columns.h"
#include "graft/planner/cost/costs.h"
#include "graft/planner/cost/selectivity.h"

namespace graft::planner {
namespace {

// People ask for the rows without a match because they expect some.
constexpr double least_unmatched_share = 0.1;

using Columns = absl::InlinedVector<ColumnEstimate, 2>;

Columns keys_of(const JoinInputs& inputs, Side side) {
  Columns columns;
  for (const KeyEstimate& key : inputs.keys) columns.push_back(key.sides[side]);
  return columns;
}

bool from_one_table(const Columns& columns) {
  return std::ranges::all_of(columns, [&](const ColumnEstimate& column) {
    return column.table != 0 && column.table == columns[0].table;
  });
}

// How many values the keys together are drawn from. Several keys between the same two tables are
// one composite key, which refers to the rows of the smaller.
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
  const bool composite = from_one_table(left) && from_one_table(right);
  return std::max(widest, composite ? std::min(on_left, on_right) : std::max(on_left, on_right));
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

}  // namespace

KeyEstimate::KeyEstimate(const ColumnEstimate& left, const ColumnEstimate& right, bool null_safe)
    : sides{left, right}, null_safe(null_safe) {
  tighten_guess(sides[left_side], right);
  tighten_guess(sides[right_side], left);
}

double KeyEstimate::matched_share(Side side) const {
  const double domain = std::max(sides[left_side].domain, sides[right_side].domain);
  return std::min(1.0, sides[other(side)].distinct / domain);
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
  pairs_ = inputs.rows[left_side] * inputs.rows[right_side] / domain;
  for (const Side side : {left_side, right_side}) {
    const double keys = std::min(domain, distinct_keys(inputs, other(side)));
    matched_[side] = keys / domain;
    if (inputs.residual_share < 1) {
      const double partners = inputs.rows[other(side)] / keys;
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

  double& avoidable = column.avoidable_cost;
  if (pads(side)) {
    avoidable = 0;
    const double padded = inputs_.rows[other(side)] * (1 - matched_[other(side)]) / rows_;
    column.null_share = std::clamp(padded, column.null_share, 1.0);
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
  column.distinct = std::clamp(before.distinct * key.matched_share(side), 1.0, column.distinct);
  column.domain = std::min(before.domain, partner.domain);
  column.guessed = before.guessed && partner.guessed;
  column.avoidable_cost = column_after(key.sides[cost.build], cost.build, cost).avoidable_cost;
  return column;
}

}  // namespace graft::planner
