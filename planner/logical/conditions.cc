// Rewrites that see a whole condition. They take each chain of ANDs or ORs apart once, at its top,
// and may treat NULL as false.

#include <absl/container/flat_hash_set.h>

#include "graft/planner/logical/building.h"
#include "graft/planner/logical/comparisons.h"
#include "graft/planner/logical/properties.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {
namespace {

// The conjuncts that all the alternatives have, and that may be evaluated ahead of them.
Exprs common_factors(const Exprs& alternatives) {
  const Exprs first = conjuncts(alternatives.front());
  Exprs common = only(first, [&](const Expr& e) { return !can_fail(e) || e == first.front(); });
  for (size_t i = 1; i < alternatives.size() && !common.empty(); ++i) {
    const Exprs parts = conjuncts(alternatives[i]);
    const absl::flat_hash_set<Expr> present(parts.begin(), parts.end());
    common = only(std::move(common), [&](const Expr& e) { return present.contains(e); });
  }
  return common;
}

// `x = literal` or `x IN (literals)`.
std::optional<InNode> as_membership(const Expr& test) {
  const auto is_literal = [](const Expr& e) { return e.is(Literal); };
  if (const auto* equal = test.as(EqualTo); equal && is_literal(equal->right)) {
    return InNode{equal->left, {equal->right}};
  }
  const auto* in = test.as(In);
  return in && std::ranges::all_of(in->candidates, is_literal) ? std::optional(*in) : std::nullopt;
}

// The tests of one value against literals become one In, where the first of them was.
Exprs with_lists(const Exprs& alternatives) {
  struct List {
    size_t position;
    Exprs candidates{};
    int tests = 0;
  };
  Exprs result;
  absl::flat_hash_map<Expr, List> lists;
  for (const Expr& alternative : alternatives) {
    if (auto test = as_membership(alternative)) {
      List& list = lists.try_emplace(test->value, List{result.size()}).first->second;
      list.candidates = concatenated(std::move(list.candidates), test->candidates);
      if (++list.tests > 1) continue;
    }
    result.push_back(alternative);
  }
  for (auto& [value, list] : lists) {
    if (list.tests > 1) result[list.position] = In(value, std::move(list.candidates));
  }
  return result;
}

Expr simplified_or(const Expr& condition) {
  const Exprs original = disjuncts(condition);
  Exprs alternatives = with_lists(without_repeats(only(original, std::not_fn(is_null_literal))));
  if (alternatives.size() < 2) return disjunction(alternatives);

  const Exprs common = common_factors(alternatives);
  if (common.empty()) return alternatives == original ? condition : disjunction(alternatives);
  const absl::flat_hash_set<Expr> factored(common.begin(), common.end());
  for (Expr& alternative : alternatives) {
    const auto remains = [&](const Expr& e) { return !factored.contains(e); };
    alternative = conjunction(only(conjuncts(alternative), remains));
  }
  return And(conjunction(common), disjunction(alternatives));
}

Expr simplified_conjunct(const Expr& conjunct) {
  if (is_null_literal(conjunct)) return Literal(false);
  if (conjunct.is(Or) && deterministic(conjunct)) return simplified_or(conjunct);
  if (const auto* test = conjunct.as(Comparison);
      asks_order(conjunct) && test->left == test->right && deterministic(conjunct)) {
    if (conjunct.is(LessThan) || conjunct.is(GreaterThan)) return Literal(false);
    return nullable(test->left) ? Expr(IsNotNull(test->left)) : Literal(true);
  }
  const auto* same = conjunct.as(EqualNullSafe);
  if (same && !(nullable(same->left) && nullable(same->right))) {
    return EqualTo(same->left, same->right);
  }
  return conjunct;
}

Expr simplified(const Expr& condition) {
  const Exprs original = conjuncts(condition);
  Exprs parts = without_repeats(original);
  for (Expr& part : parts) part = simplified_conjunct(part);
  return parts == original ? condition : conjunction(parts);
}

}  // namespace

// SimplifyConditions: repeats go, what all sides of an OR share comes out of it, and an OR of
// equalities becomes IN.
//   WHERE (a = k AND b = 1) OR (a = k AND b = 2)   =>   WHERE a = k AND b IN (1, 2)
// In `(b <> 0 AND 1 / b > 2) OR (b > 5 AND 1 / b > 2)` the division stays behind its guards.
GRAFT_RULE(SimplifyConditions) {
  GRAFT_CASE((child), Filter(Literal(true), child)) { return child; };
  GRAFT_CASE((condition, child), Filter(condition, child)) {
    const Expr simple = simplified(condition);
    return simple == condition ? Plan() : Filter(simple, child);
  };
  GRAFT_CASE((join), join = Join.where()) {
    const Expr simple = simplified(join->condition);
    return simple == join->condition ? Plan() : join.with(Join.condition = simple);
  };
}

}  // namespace graft::optimizer
