#include "graft/planner/logical/column_path.h"

#include <optional>

#include "graft/planner/logical/building.h"

namespace graft::optimizer {
namespace {

// Asked at each node of a deep plan, a longer search would be quadratic.
constexpr size_t longest_path = 16;

std::optional<ColumnStep> step_below(const ColumnStep& step) {
  using enum JoinType;
  if (const auto* filter = step.node.as(Filter)) return ColumnStep{filter->child, step.column};
  if (const auto* project = step.node.as(Project)) {
    const auto named = std::ranges::find(project->columns, step.column, id_of);
    const Expr source = named == project->columns.end() ? Expr() : without_alias(*named);
    if (source && source.is(Attribute)) return ColumnStep{project->child, id_of(source)};
  } else if (const auto* join = step.node.as(Join); join && join->type != full) {
    if (output_ids(join->left).contains(step.column)) {
      if (join->type != right) return ColumnStep{join->left, step.column};
    } else if (join->type == inner || join->type == right) {
      return ColumnStep{join->right, step.column};
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<ColumnStep> column_path(const Plan& plan, ColumnId column) {
  std::vector<ColumnStep> path = {{plan, column}};
  while (path.size() < longest_path) {
    auto next = step_below(path.back());
    if (!next) break;
    path.push_back(std::move(*next));
  }
  return path;
}

}  // namespace graft::optimizer
