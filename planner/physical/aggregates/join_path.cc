#include "graft/planner/physical/aggregates/join_path.h"

#include <algorithm>
#include <utility>

namespace graft::planner {
namespace {

// Keeps the search linear, and its recursion shallow.
constexpr size_t max_steps = 24;

void search(const JoinPath& path, absl::FunctionRef<bool(const JoinPath&)> visit) {
  const Plan& node = path.target;
  if (path.steps.size() == max_steps || !node.may_contain(Join)) return;
  const auto to = [&](const Plan& child, const Expr& condition, bool to_right, bool pads) {
    JoinPath next{child, path.steps, path.read | references(condition), path.padded || pads};
    next.steps.push_back({node, to_right});
    return next;
  };
  const auto is_column = [](const Expr& column) { return column.is(Attribute); };

  if (const auto* project = node.as(Project)) {
    if (!std::ranges::all_of(project->columns, is_column)) return;
    search(to(project->child, Literal(true), false, false), visit);
  } else if (const auto* filter = node.as(Filter); filter && deterministic(filter->condition)) {
    search(to(filter->child, filter->condition, false, false), visit);
  } else if (const auto* join = node.as(Join); join && deterministic(join->condition)) {
    using enum JoinType;
    const JoinType type = join->type;
    const JoinPath first = to(join->left, join->condition, false, type == right || type == full);
    if (visit(first)) search(first, visit);
    if (type == semi || type == anti || type == single) return;
    const JoinPath second = to(join->right, join->condition, true, type == left || type == full);
    if (visit(second)) search(second, visit);
  }
}

}  // namespace

Plan JoinPath::with_target(Plan replacement) const {
  for (size_t i = steps.size(); i-- > 0;) {
    const auto& [node, to_right] = steps[i];
    if (node.is(Filter)) {
      replacement = Ref<FilterKind>(node).with(Filter.child = replacement);
    } else if (node.is(Join)) {
      const Ref<JoinKind> join(node);
      replacement =
          to_right ? join.with(Join.right = replacement) : join.with(Join.left = replacement);
    }
  }
  return replacement;
}

const Plan& JoinPath::partner() const {
  const JoinNode& join = *steps.back().node.as(Join);
  return steps.back().to_right ? join.left : join.right;
}

std::optional<JoinPath> JoinPath::with_target_last() const {
  const JoinNode& own = *steps.back().node.as(Join);
  const JoinPath others{partner(), {steps.begin(), steps.end() - 1}};
  size_t joins = 0;
  for (const Step& step : others.steps) {
    if (step.node.is(Project)) continue;
    const auto* join = step.node.as(Join);
    if (!join || join->type != JoinType::inner || can_fail(join->condition) ||
        references(join->condition).intersects(output_ids(target))) {
      return std::nullopt;
    }
    ++joins;
  }
  if (joins == 0 || own.type != JoinType::inner) return std::nullopt;
  const Plan rest = others.with_target(partner());
  return JoinPath{
      rest, {{Join(JoinType::inner, rest, target, own.condition)}}, references(own.condition)};
}

void for_each_join_input(const Plan& top, absl::FunctionRef<bool(const JoinPath&)> visit) {
  search({top}, visit);
}

}  // namespace graft::planner
