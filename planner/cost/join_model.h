#pragma once

// The size and the cost of one join, from figures about its inputs. Estimates, the search for a
// join order and the choice of a build side all use it, so they agree.

#include <absl/container/inlined_vector.h>

#include <array>

#include "graft/algebra/interfaces/strategy.h"
#include "graft/algebra/plans/logical.h"
#include "graft/planner/cost/join_keys.h"

namespace graft::planner {

// Indexes the pairs below.
enum Side : uint8_t { left_side, right_side };
inline Side other(Side side) { return side == left_side ? right_side : left_side; }

// A join filter that lets more than this share of the rows through is not worth its cost.
inline constexpr double useful_filter_share = 0.75;

struct KeyEstimate {
  KeyEstimate(const ColumnEstimate& left, const ColumnEstimate& right, bool null_safe);

  // The share of one side's rows whose value the other side has.
  double matched_share(Side side) const;

  // Of each side, only the values in the range that both have; and the share of its rows with them.
  std::array<ColumnEstimate, 2> sides;
  std::array<double, 2> inside{1, 1};
  bool null_safe;
};

struct JoinInputs {
  JoinType type = JoinType::inner;
  std::array<double, 2> rows{};
  std::array<double, 2> width{};
  absl::InlinedVector<KeyEstimate, 2> keys{};
  double residual_share = 1;  // of the pairs whose keys match
};
JoinInputs join_inputs(JoinType type, const Plan& left, const Plan& right,
                       const JoinCondition& condition, Estimator& estimator);

// The parts of a hash join's cost.
struct JoinCost {
  Side build = right_side;
  bool can_filter = false;  // the join drops the probe rows that have no match
  double filtered_share = 1;
  double building = 0;
  double probing = 0;
  double pairing = 0;
  double saved = 0;    // inside the probe side, by join filters
  double unsaved = 0;  // what stricter filters could save there as well

  double total() const { return building + probing + pairing - saved; }
};

class JoinModel {
 public:
  // It keeps the reference.
  explicit JoinModel(const JoinInputs& inputs);

  double rows() const { return rows_; }
  JoinCost cost(Side build) const;
  JoinCost least_cost() const;

  // What the join makes of one side's column, and of a key of an inner or semi join.
  ColumnEstimate column_after(ColumnEstimate column, Side side, const JoinCost& cost) const;
  ColumnEstimate key_after(const KeyEstimate& key, Side side, const JoinCost& cost) const;

 private:
  bool keeps_unmatched(Side side) const;
  bool pads(Side side) const;

  const JoinInputs& inputs_;
  double pairs_ = 0;                 // whose keys match
  std::array<double, 2> matched_{};  // the share of each side's rows that is in some result pair
  double rows_ = 0;
};

}  // namespace graft::planner
