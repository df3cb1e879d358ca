#include "graft/algebra/plans/aggregates.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "graft/algebra/algebra.h"

namespace graft {
namespace {

Attributes followed_by(Attributes columns, const Exprs& named) {
  for (const Expr& column : named) columns.push_back(to_attribute(column));
  return columns;
}

}  // namespace

Exprs values_of(const Attributes& output, const Exprs& projections, ColumnId column) {
  const auto found =
      std::ranges::find(output, column, [](const AttributeRef& one) { return one->id; });
  Exprs values;
  for (const Expr& row : projections)
    values.push_back(row.as(Tuple)->values[found - output.begin()]);
  return values;
}

bool tells_sets_apart(const Exprs& values) {
  absl::flat_hash_set<Expr> seen;
  return std::ranges::all_of(values, [&](const Expr& value) {
    return value.is(Literal) && type_of(value).is_integral() && !nullable(value) &&
           seen.insert(value).second;
  });
}

GRAFT_BEHAVIOUR(RollUpExec) { facts.output = followed_by(node->output, node->aggregates); }

GRAFT_SHOW(RollUpExec) {
  out << "RollUpExec [" << node->output << "], sets=[" << node->sets << "], [" << node->aggregates
      << "] " << node->child;
}

GRAFT_BEHAVIOUR(NumberGroups) {
  facts.resolved = node->mark.is(Attribute);
  if (!facts.resolved) return;
  facts.output.emplace_back(node->mark);
  facts.needs = facts.needs - ColumnSet({facts.output.back()});
  facts.max_rows = node->child.facts().max_rows;
}

GRAFT_BEHAVIOUR(NumberGroupsExec) { facts.output.push_back(to_attribute(node->mark)); }

GRAFT_SHOW(NumberGroupsExec) {
  out << "NumberGroupsExec [" << node->keys << "] AS " << node->mark << ' ' << node->child;
}

GRAFT_BEHAVIOUR(GroupJoinExec) { facts.output = followed_by(node->output, node->aggregates); }

GRAFT_SHOW(GroupJoinExec) {
  out << "GroupJoinExec [" << node->output << "] by " << node->number << ", [" << node->aggregates
      << "] " << node->child;
}

}  // namespace graft
