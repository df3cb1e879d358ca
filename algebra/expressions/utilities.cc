#include "graft/algebra/expressions/utilities.h"

#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>

#include <utility>

#include "graft/algebra/expressions/operators.h"
#include "graft/algebra/expressions/subquery.h"
#include "graft/trees/cases.h"
#include "graft/trees/children.h"
#include "graft/trees/error.h"
#include "graft/trees/walk.h"

namespace graft {
namespace {

[[gnu::flatten]] void add_references(const Expr& expr, ColumnSet& found) {
  const auto visit = [&](const Tree& node) {
    if (const auto* attribute = node.as(Attribute)) {
      found.insert(attribute->id);
    } else if (Plan::holds(node)) {
      found |= outer_references(Plan(node));
    } else {
      return Next::descend;
    }
    return Next::skip_children;
  };
  if (!expr.may_contain(Attribute)) return;
  // A walk that remembers nothing is faster, as long as what is shared cannot multiply its work.
  constexpr uint32_t largest_without_memory = 4096;
  if (expr.size() > largest_without_memory) {
    walk(expr, visit, kind_of(Attribute).bit);
    return;
  }
  const KindSet& columns = kind_of(Attribute).bit;
  detail::WorkStack<const Tree*> pending{&expr};
  while (!pending.empty()) {
    const Tree& node = *pending.back();
    pending.pop_back();
    if (visit(node) == Next::skip_children) continue;
    detail::for_each_child_reversed(node, [&](const Tree& child) {
      if (child.kinds().intersects(columns)) pending.push_back(&child);
    });
  }
}

template <class Def>
Exprs operands(const Expr& condition, Def connective, bool neutral) {
  Exprs found;
  // A chain that comes up twice says nothing new, and a tower of those has no end.
  absl::flat_hash_set<const Node*> seen;
  absl::InlinedVector<const Expr*, 16> pending = {&condition};
  while (!pending.empty()) {
    const Expr& next = *pending.back();
    pending.pop_back();
    if (const auto* chain = next.as(connective)) {
      const bool may_repeat = &next != &condition && next.shared();
      if (may_repeat && !seen.insert(next.node()).second && deterministic(next)) continue;
      pending.push_back(&chain->right);
      pending.push_back(&chain->left);
    } else if (const auto* literal = next.as(Literal); !literal || literal->value != neutral) {
      found.push_back(next);
    }
  }
  return found;
}

template <class Def>
Expr chain_of(const Exprs& operands, Def connective, bool neutral) {
  if (operands.empty()) return Literal(neutral);
  Expr chain = operands.front();
  for (size_t i = 1; i < operands.size(); ++i) chain = connective(std::move(chain), operands[i]);
  return chain;
}

}  // namespace

ColumnSet references(const Expr& expr) {
  ColumnSet found;
  add_references(expr, found);
  return found;
}

ColumnSet references(const Exprs& exprs) {
  ColumnSet found;
  for (const Expr& expr : exprs) add_references(expr, found);
  return found;
}

Exprs conjuncts(const Expr& condition) { return operands(condition, And, true); }
Expr conjunction(const Exprs& conjuncts) { return chain_of(conjuncts, And, true); }
Exprs disjuncts(const Expr& condition) { return operands(condition, Or, false); }
Expr disjunction(const Exprs& disjuncts) { return chain_of(disjuncts, Or, false); }

bool has_subquery(const Tree& tree) {
  static const KindSet kinds =
      kind_of(ScalarSubquery).bit | kind_of(Exists).bit | kind_of(InSubquery).bit;
  const auto visit = [](const Tree& node) {
    const bool found = node.is(ScalarSubquery) || node.is(Exists) || node.is(InSubquery);
    return found ? Next::stop : Next::descend;
  };
  return tree && tree.kinds().intersects(kinds) && !walk(tree, visit, kinds);
}

Expr cast_to(Expr expr, DataType type) {
  if (type_of(expr) == type) return expr;
  const Origin origin = expr.origin();
  Expr cast = Cast(std::move(expr), type);
  cast.adopt_origin(origin);
  return cast;
}

Expr mirrored(const Expr& comparison) {
  const auto swapped = [&](auto kind) {
    Expr result = kind(comparison.as(Comparison)->right, comparison.as(Comparison)->left);
    result.adopt_origin(comparison.origin());
    return result;
  };
  if (comparison.is(LessThan)) return swapped(GreaterThan);
  if (comparison.is(LessThanOrEqual)) return swapped(GreaterThanOrEqual);
  if (comparison.is(GreaterThan)) return swapped(LessThan);
  if (comparison.is(GreaterThanOrEqual)) return swapped(LessThanOrEqual);
  if (comparison.is(EqualTo)) return swapped(EqualTo);
  if (comparison.is(EqualNullSafe)) return swapped(EqualNullSafe);
  throw internal_error("The expression " + to_string(comparison) + " has no mirror image.");
}

Expr substitute(const Expr& expr, const Substitution& replacements) {
  if (replacements.empty() || !expr.may_contain(Attribute)) return expr;
  const auto replace = GRAFT_CASES {
    GRAFT_CASE((id), Attribute.where(Attribute.id = id)) {
      const auto found = replacements.find(id);
      return found == replacements.end() ? Expr() : found->second;
    };
  };
  return expr.transform(replace, Scope::enter_nested);
}

Substitution aliases_in(const Exprs& named) {
  Substitution found;
  for (const Expr& expr : named) {
    if (const auto* alias = expr.as(Alias)) found.emplace(alias->id, alias->child);
  }
  return found;
}

Expr bind_columns(const Expr& expr, const Attributes& input) {
  return bind_columns(Exprs{expr}, input).front();
}

Exprs bind_columns(const Exprs& exprs, const Attributes& input) {
  absl::flat_hash_map<ColumnId, uint32_t> positions(input.size());
  for (uint32_t i = 0; i < input.size(); ++i) positions.emplace(input[i]->id, i);

  // As one tree, so that what the expressions share stays shared.
  const Expr bound = Tuple(exprs).transform(GRAFT_CASES {
    GRAFT_CASE((child), Alias(child, _, _)) { return child; };
    GRAFT_CASE((column), column = Attribute.where()) {
      const auto found = positions.find(column->id);
      if (found == positions.end()) {
        throw internal_error("The column " + to_string(column) + " is not in the node's input.");
      }
      return InputColumn(found->second, column->type);
    };
  });
  return bound.as(Tuple)->values;
}

}  // namespace graft
