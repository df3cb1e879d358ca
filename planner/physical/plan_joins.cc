// Strategies for joins.

#include "graft/algebra/algebra.h"
#include "graft/planner/cost/join_choice.h"
#include "graft/planner/physical/rules.h"

namespace graft::planner {
namespace {

JoinMode mode_of(JoinType type, Side build) {
  const bool left_builds = build == left_side;
  switch (type) {
    case JoinType::inner:
      return JoinMode::inner;
    case JoinType::left:
      return left_builds ? JoinMode::build_outer : JoinMode::probe_outer;
    case JoinType::right:
      return left_builds ? JoinMode::probe_outer : JoinMode::build_outer;
    case JoinType::full:
      return JoinMode::full;
    case JoinType::semi:
      return left_builds ? JoinMode::build_semi : JoinMode::probe_semi;
    case JoinType::anti:
      return left_builds ? JoinMode::build_anti : JoinMode::probe_anti;
    default:
      return JoinMode::single;
  }
}

Expr all_of_or_absent(const Exprs& tests) { return tests.empty() ? Expr() : conjunction(tests); }

// A side of a join, with only the hints that were followed.
Physical planned(const Plan& side, JoinHint followed) {
  const auto* hinted = side.as(Hinted);
  if (!hinted) return PlanLater(side);
  if (followed == JoinHint::none && hinted->leading == 0) return PlanLater(hinted->child);
  return PlanLater(Hinted(followed, hinted->leading, hinted->child));
}

Candidate hash_join(const Ref<JoinKind>& join, Context& context) {
  auto& estimator = context.get<Estimator>();
  const auto hints = followed_hints(join->type, {hint_of(join->left), hint_of(join->right)});
  JoinCondition condition = split_keys(conjuncts(join->condition), join->left, join->right);
  if (std::ranges::max(hints) == JoinHint::shuffle_replicate_nl) {
    condition.residual.insert(condition.residual.begin(), condition.keys.begin(),
                              condition.keys.end());
    condition.keys.clear();
  }
  const JoinInputs inputs = join_inputs(join->type, join->left, join->right, condition, estimator);
  const auto* costs = context.find<const CostModel>();
  const JoinModel model(inputs);
  const auto [parts, cost] = choose_build_side(
      inputs, model, costs ? estimator.of(join).rows : model.rows(), hints, costs);

  // Where both sides ask to build, one has its way.
  const auto followed = [&](Side side) {
    return side != parts.build && asks_to_build(hints[side]) ? JoinHint::none : hints[side];
  };
  Physical probe = planned(join->left, followed(left_side));
  Physical build = planned(join->right, followed(right_side));
  if (parts.build == left_side) {
    std::swap(probe, build);
    for (Expr& key : condition.keys) key = mirrored(key);
  }
  return {HashJoinExec(mode_of(join->type, parts.build), probe, build, condition.keys,
                       all_of_or_absent(condition.residual), Expr(), Expr(), output_of(join), 0U),
          cost};
}

Candidate mark_join(const Ref<MarkJoinKind>& join, JoinMode mode, const JoinCondition& condition,
                    const Exprs& tests, Context& context) {
  const JoinInputs inputs =
      join_inputs(JoinType::single, join->left, join->right, condition, context.get<Estimator>());
  const auto hints = followed_hints(inputs.type, {JoinHint::none, hint_of(join->right)});
  const JoinChoice choice = choose_build_side(inputs, JoinModel(inputs), inputs.rows[left_side],
                                              hints, context.find<const CostModel>());
  return {HashJoinExec(mode, planned(join->left, hints[left_side]),
                       planned(join->right, hints[right_side]), condition.keys,
                       all_of_or_absent(condition.residual), all_of_or_absent(tests), join->mark,
                       output_of(join), 0U),
          choice.cost};
}

Expr as_key_of(const Ref<MarkJoinKind>& join, const Expr& test) {
  return as_key(test, output_ids(join->left), output_ids(join->right));
}

// A pair for which the test is false might as well not match, so an equality that is never NULL can
// be a key.
Candidate general_mark_join(const Ref<MarkJoinKind>& join, Context& context) {
  JoinCondition condition = split_keys(conjuncts(join->condition), join->left, join->right);
  Exprs tests;
  for (const Expr& test : conjuncts(join->test)) {
    const Expr key = nullable(test) ? Expr() : as_key_of(join, test);
    key ? condition.keys.push_back(key) : tests.push_back(test);
  }
  return mark_join(join, JoinMode::mark, condition, tests, context);
}

}  // namespace

// PlanJoins: offers the ways to run a join as a hash join.
GRAFT_RULE_TO(PlanJoins, Candidate, .mandatory = true) {
  GRAFT_CASE((join), join = Join.where()) { return hash_join(join, context); };
  GRAFT_CASE((join, test), join = MarkJoin(_, _, Literal(true), test = EqualTo(_, _), _)) {
    const Expr key = as_key_of(join, test);
    if (!key) return {};
    return mark_join(join, JoinMode::mark_in, {.keys = {key}}, {}, context);
  };
  GRAFT_CASE((join), join = MarkJoin.where()) { return general_mark_join(join, context); };
}

}  // namespace graft::planner
