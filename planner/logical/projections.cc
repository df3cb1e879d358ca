#include <absl/container/flat_hash_set.h>

#include "graft/planner/logical/building.h"
#include "graft/planner/logical/properties.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {
namespace {

// Whether `readers` can compute the columns of a Project in place, none of them more than once.
bool can_inline(const Exprs& columns, const Exprs& readers) {
  ColumnSet computed;
  for (const Expr& column : columns) {
    const Expr value = without_alias(column);
    if (!deterministic(value)) return false;
    if (!value.is(Attribute) && !value.is(Literal)) computed.insert(id_of(column));
  }
  if (computed.empty()) return true;

  // Not a walk(), which would count the reads in a shared subtree once.
  ColumnSet read;
  std::vector<Tree> pending(readers.begin(), readers.end());
  absl::flat_hash_set<const Node*> seen;
  while (!pending.empty()) {
    const Tree next = std::move(pending.back());
    pending.pop_back();
    if (const auto* column = next.as(Attribute)) {
      if (computed.contains(column->id) && read.contains(column->id)) return false;
      read.insert(column->id);
    } else if (seen.insert(next.node()).second) {
      next.for_each_child([&](const Tree& child) { pending.push_back(child); });
    } else if (references(Expr(next)).intersects(computed)) {
      return false;
    }
  }
  return true;
}

bool same_column(const Expr& a, const AttributeRef& b) {
  return a.is(Attribute) && id_of(a) == b->id && a.as(Attribute)->name == b->name;
}

}  // namespace

// MergeProjects: a projection is computed by the projection or the aggregate that reads it.
//   SELECT b * 2 FROM (SELECT a + 1 AS b FROM t)   =>   SELECT (a + 1) * 2 FROM t
// Not under `SELECT b + b`: that doubles the work, and again at each level.
GRAFT_RULE(MergeProjects) {
  GRAFT_CASE((outer, inner, child), Project(outer, Project(inner, child)),
             when(can_inline(inner, outer))) {
    return Project(inlined(outer, aliases_in(inner)), child);
  };
  GRAFT_CASE((keys, aggregates, inner, child), Aggregate(keys, aggregates, Project(inner, child)),
             when(can_inline(inner, concatenated(keys, aggregates)))) {
    const Substitution aliases = aliases_in(inner);
    return Aggregate(inlined(keys, aliases), inlined(aggregates, aliases), child);
  };
}

// EliminateProjects: a projection that changes nothing goes.
//   SELECT a, b FROM (SELECT a, b FROM t WHERE a > 0)   =>   SELECT a, b FROM t WHERE a > 0
// `SELECT b, a` stays: a union, or the user, takes the columns by position.
GRAFT_RULE(EliminateProjects) {
  GRAFT_CASE((columns, child), Project(columns, child),
             when(std::ranges::equal(columns, output_of(child), same_column))) {
    return child;
  };
}

}  // namespace graft::optimizer
