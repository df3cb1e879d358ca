#include <absl/container/flat_hash_set.h>

#include "graft/planner/logical/building.h"
#include "graft/planner/logical/inlining.h"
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

// `condition` as of a projection's input, or nothing if that would compute too much again.
Expr inlined_condition(const Expr& condition, const Exprs& columns) {
  const Expr below = substitute(condition, aliases_for_filters(columns, references(condition)));
  const ColumnSet read = references(below);
  const auto is_missed = [&](const Expr& e) { return e.is(Alias) && read.contains(id_of(e)); };
  const bool is_cheap = below.size() <= condition.size() + largest_filter_growth;
  return is_cheap && std::ranges::none_of(columns, is_missed) ? below : Expr();
}

// Constants are folded at once: the next projection up can then take them too, in the same round.
Exprs merged(const Exprs& outer, const Exprs& inner, Context& context) {
  static const Rule fold = FoldConstants();
  Exprs columns = inlined(outer, aliases_in(inner));
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i] == outer[i]) continue;
    const Expr value = without_alias(columns[i]);
    if (!value.is(Literal) && foldable(value)) columns[i] = fold(columns[i], context);
  }
  return columns;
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
    return Project(merged(outer, inner, context), child);
  };
  // PushFilters would clear the way, but for one level of a stack in each round.
  GRAFT_CASE((outer, condition, inner, child),
             Project(outer, Filter(condition, Project(inner, child = Filter.where()))),
             when(deterministic(condition) && can_inline(inner, outer))) {
    const Expr below = inlined_condition(condition, inner);
    return below ? Project(merged(outer, inner, context), filtered(child, conjuncts(below)))
                 : Plan();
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
