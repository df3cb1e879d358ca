#include "graft/planner/logical/building.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {
namespace {

// Whether a node's columns are its child's, by position.
bool only_renames(const Exprs& columns, const Plan& child) {
  return std::ranges::equal(columns, output_of(child), [](const Expr& a, const AttributeRef& b) {
    const Expr source = without_alias(a);
    return source.is(Attribute) && id_of(source) == b->id;
  });
}

bool is_distinct(const Plan& plan) {
  const auto* groups = plan.as(Aggregate);
  return groups && !groups->keys.empty() && groups->aggregates.empty() &&
         only_renames(groups->keys, groups->child);
}

enum class Repeats : uint8_t { count, ignored };

// The inputs of a union and of the unions among them, to any depth.
Plan flattened(const Ref<UnionKind>& all, Repeats repeats) {
  Plans leaves;
  Plans pending(all->inputs.rbegin(), all->inputs.rend());
  while (!pending.empty()) {
    const Plan input = std::move(pending.back());
    pending.pop_back();
    Plan core = input;
    while ((core.is(Project) && only_renames(core.as(Project)->columns, core.as(Project)->child)) ||
           (repeats == Repeats::ignored && is_distinct(core))) {
      core = core.children()[0];
    }
    if (const auto* nested = core.as(Union)) {
      pending.insert(pending.end(), nested->inputs.rbegin(), nested->inputs.rend());
    } else {
      leaves.push_back(input);
    }
  }
  return leaves == all->inputs ? Plan(all) : all.with(Union.inputs = leaves);
}

}  // namespace

// MergeUnions: nested unions become one, and a union of one input becomes that input.
//   (FROM t UNION FROM u) UNION FROM v   =>   SELECT DISTINCT * FROM (t, u and v in one UNION ALL)
// Under UNION ALL, an inner UNION stays: its duplicates would show.
GRAFT_RULE(MergeUnions, .order = Order::top_down) {
  GRAFT_CASE((output, input), Union(output, list(input))) {
    return Project(inlined(to_exprs(output), by_position(output, columns_of(input))), input);
  };
  GRAFT_CASE((all), all = Union.where()) { return flattened(all, Repeats::count); };
  GRAFT_CASE((groups, all), groups = Aggregate(_, _, all = Union.where()),
             when(is_distinct(groups))) {
    return groups.with(Aggregate.child = flattened(all, Repeats::ignored));
  };
}

}  // namespace graft::optimizer
