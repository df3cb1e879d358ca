#include "graft/planner/cost/join_choice.h"

namespace graft::planner {

JoinHint hint_of(const Plan& side) {
  const auto* hinted = side.as(Hinted);
  return hinted ? hinted->hint : JoinHint::none;
}

std::array<JoinHint, 2> followed_hints(JoinType type, std::array<JoinHint, 2> hints) {
  if (type == JoinType::single) hints[left_side] = JoinHint::none;
  const JoinHint strongest = std::ranges::max(hints);
  const bool applies = strongest != JoinHint::shuffle_replicate_nl || type == JoinType::inner;
  for (JoinHint& hint : hints) {
    if (!applies || hint != strongest) hint = JoinHint::none;
  }
  return hints;
}

JoinChoice choose_build_side(const JoinInputs& inputs, const JoinModel& model, double result_rows,
                             std::array<JoinHint, 2> followed, const CostModel* costs) {
  const auto with_build_side = [&](Side build) {
    const JoinCost parts = model.cost(build);
    if (!costs) return JoinChoice{parts, parts.total()};
    const JoinFigures figures{.type = inputs.type,
                              .has_keys = !inputs.keys.empty(),
                              .build_rows = inputs.rows[build],
                              .probe_rows = inputs.rows[other(build)],
                              .result_rows = result_rows,
                              .build_width = inputs.width[build]};
    return JoinChoice{parts, costs->join_cost(figures, parts.total())};
  };
  const auto must_build = [&](Side side) {
    return asks_to_build(followed[side]) && followed[other(side)] == JoinHint::none;
  };
  if (inputs.type == JoinType::single || must_build(right_side)) return with_build_side(right_side);
  const JoinChoice left_builds = with_build_side(left_side);
  if (must_build(left_side)) return left_builds;
  const JoinChoice right_builds = with_build_side(right_side);
  return left_builds.cost < right_builds.cost ? left_builds : right_builds;
}

}  // namespace graft::planner
