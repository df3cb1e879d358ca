// Strategies for joins.

#include "graft/algebra/algebra.h"
#include "graft/planner/cost/join_model.h"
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

// The side that builds is the one that costs least.
Candidate hash_join(const Ref<JoinKind>& join, Estimator& estimator) {
  JoinCondition condition = split_keys(conjuncts(join->condition), join->left, join->right);
  const JoinInputs inputs = join_inputs(join->type, join->left, join->right, condition, estimator);
  const JoinCost cost = JoinModel(inputs).least_cost();

  Physical probe = PlanLater(join->left);
  Physical build = PlanLater(join->right);
  if (cost.build == left_side) {
    std::swap(probe, build);
    for (Expr& key : condition.keys) key = mirrored(key);
  }
  return {HashJoinExec(mode_of(join->type, cost.build), probe, build, condition.keys,
                       all_of_or_absent(condition.residual), Expr(), Expr(), output_of(join), 0U),
          cost.total()};
}

Candidate mark_join(const Ref<MarkJoinKind>& join, JoinMode mode, const JoinCondition& condition,
                    const Exprs& tests, Estimator& estimator) {
  const JoinInputs inputs =
      join_inputs(JoinType::anti, join->left, join->right, condition, estimator);
  return {HashJoinExec(mode, PlanLater(join->left), PlanLater(join->right), condition.keys,
                       all_of_or_absent(condition.residual), all_of_or_absent(tests), join->mark,
                       output_of(join), 0U),
          JoinModel(inputs).cost(right_side).total()};
}

Expr as_key_of(const Ref<MarkJoinKind>& join, const Expr& test) {
  return as_key(test, output_ids(join->left), output_ids(join->right));
}

// A pair for which the test is false might as well not match, so an equality that is never NULL can
// be a key.
Candidate general_mark_join(const Ref<MarkJoinKind>& join, Estimator& estimator) {
  JoinCondition condition = split_keys(conjuncts(join->condition), join->left, join->right);
  Exprs tests;
  for (const Expr& test : conjuncts(join->test)) {
    const Expr key = nullable(test) ? Expr() : as_key_of(join, test);
    key ? condition.keys.push_back(key) : tests.push_back(test);
  }
  return mark_join(join, JoinMode::mark, condition, tests, estimator);
}

}  // namespace

GRAFT_RULE_TO(PlanJoins, Candidate, .mandatory = true) {
  GRAFT_CASE((join), join = Join.where()) { return hash_join(join, context.get<Estimator>()); };
  GRAFT_CASE((join, test), join = MarkJoin(_, _, Literal(true), test = EqualTo(_, _), _)) {
    const Expr key = as_key_of(join, test);
    if (!key) return {};
    return mark_join(join, JoinMode::mark_in, {.keys = {key}}, {}, context.get<Estimator>());
  };
  GRAFT_CASE((join), join = MarkJoin.where()) {
    return general_mark_join(join, context.get<Estimator>());
  };
}

}  // namespace graft::planner
