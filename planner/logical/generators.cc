#include "graft/algebra/plans/generate.h"
#include "graft/planner/logical/building.h"
#include "graft/planner/logical/properties.h"
#include "graft/planner/logical/relation_rules.h"

namespace graft::optimizer {
namespace {

// The nodes of a plan that takes one row, and only computes, filters and generates; the lowest
// first. None for any other plan.
Plans row_steps(Plan plan) {
  Plans steps;
  for (; plan.is(Project) || plan.is(Filter) || plan.is(Generate); plan = plan.children()[0]) {
    steps.push_back(plan);
  }
  if (plan != one_row()) return {};
  std::ranges::reverse(steps);
  return steps;
}

bool is_lateral_generator(const Plan& left, const Plan& right) {
  return right.may_contain(Generate) && outer_references(right).intersects(output_ids(left)) &&
         !row_steps(right).empty();
}

// The steps, taken for each row of `left`, whose columns stay.
Plan taken_for(const Plan& left, const Plans& steps) {
  Plan plan = left;
  for (const Plan& step : steps) {
    const auto* project = step.as(Project);
    plan = project ? Project(concatenated(columns_of(left), project->columns), plan)
                   : step.map_children([&](const Plan&) { return plan; });
  }
  return plan;
}

bool only_renames(const Plan& step) {
  const auto is_own = [&](const Expr& column) {
    const auto* source = without_alias(column).as(Attribute);
    return source && !outer_references(step).contains(source->id);
  };
  return step.is(Project) && std::ranges::all_of(step.as(Project)->columns, is_own);
}

}  // namespace

// InlineLateralGenerators: a generator runs on the rows that it reads, with no join.
//   FROM t, LATERAL explode(t.a)   =>   FROM t LATERAL VIEW explode(t.a)
//   FROM t LEFT JOIN LATERAL explode(t.a)   =>   FROM t LATERAL VIEW OUTER explode(t.a)
// Not the second with a condition: a row whose elements all fail it must stay, once.
GRAFT_RULE(InlineLateralGenerators, .scope = Scope::enter_nested) {
  GRAFT_CASE((left, right, condition), Join(JoinType::inner, left, right, condition),
             when(is_lateral_generator(left, right))) {
    return filtered(taken_for(left, row_steps(right)), conjuncts(condition));
  };
  GRAFT_CASE((left, right), Join(JoinType::left, left, right, Literal(true)),
             when(is_lateral_generator(left, right))) {
    Plans steps = row_steps(right);
    if (!steps[0].is(Generate) || !std::all_of(steps.begin() + 1, steps.end(), only_renames)) {
      return {};
    }
    steps[0] = Ref<GenerateKind>(steps[0]).with(Generate.outer = true);
    return taken_for(left, steps);
  };
}

}  // namespace graft::optimizer
