#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/plans/dependencies.h"
#include "graft/planner/logical/building.h"
#include "graft/planner/logical/empty.h"
#include "graft/planner/logical/key_rules.h"
#include "graft/planner/logical/properties.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {
namespace {

using enum JoinType;

// Whether a conjunct is not true for the rows in which `side` is padded. One that gives NULLs a
// value of its own is simply tried on them.
bool drops_padding(const Expr& condition, const Plan& side, Context& context) {
  constexpr uint32_t largest_tried = 64;
  if (rejects_nulls(condition, output_ids(side))) return true;
  if (!condition.may_contain(Coalesce) && !condition.may_contain(CaseWhen)) return false;
  return std::ranges::any_of(conjuncts(condition), [&](const Expr& part) {
    if (part.size() > largest_tried || can_fail(part) || !reads_only(part, output_ids(side))) {
      return false;
    }
    const Expr on_nulls = part.transform(GRAFT_CASES {
      GRAFT_CASE((type), Attribute(_, _, type, _)) { return null_of(type); };
    });
    return foldable(on_nulls) && context.get<const Evaluator>().evaluate(on_nulls, context) != true;
  });
}

// The rows of an outer join that `condition` keeps, if those are the ones without a match.
Plan unmatched_rows(const Expr& condition, const Ref<JoinKind>& join, const Plan& kept,
                    const Plan& other, Context& context) {
  Exprs rest = conjuncts(condition);
  const auto shows_padding = [&](const Expr& part) {
    const auto* column = part.is(IsNull) ? part.as(IsNull)->child.as(Attribute) : nullptr;
    if (!column) return false;
    const auto source = std::ranges::find(output_of(other), column->id, id_of);
    return source != output_of(other).end() &&
           (!nullable(*source) || rejects_nulls(join->condition, ColumnSet({*source})));
  };
  if (std::erase_if(rest, shows_padding) == 0) return {};
  // The padded columns keep their ids, which `other` must then give up.
  const Copy copy = fresh_copy(other, context);
  const Plan unmatched = Join(anti, kept, copy.plan, substitute(join->condition, copy.columns));
  return filtered(padded(join, unmatched), rest);
}

// `plan`, if it is an outer join, without the padded rows that `condition` would drop anyway.
Plan without_rejected_rows(const Plan& plan, const Expr& condition, Context& context) {
  const auto* join = plan.as(Join);
  if (!join || (join->type != left && join->type != right && join->type != full)) return plan;
  const bool pads_left = join->type != left && !drops_padding(condition, join->left, context);
  const bool pads_right = join->type != right && !drops_padding(condition, join->right, context);
  const JoinType type = pads_left ? (pads_right ? full : right) : (pads_right ? left : inner);
  return type == join->type ? plan : Ref<JoinKind>(plan).with(Join.type = type);
}

// A guess, for want of statistics: few rows have a match among filtered rows, and few lack one
// among all. A condition beyond the keys makes the join too costly to run early.
bool looks_selective(const JoinNode& join) {
  const auto is_harmless_key = [&](const Expr& conjunct) {
    return harmless(conjunct) && as_key(conjunct, output_ids(join.left), output_ids(join.right));
  };
  return contains(join.right, Filter) == (join.type == semi) && deterministic(join.right) &&
         std::ranges::all_of(conjuncts(join.condition), is_harmless_key);
}

Plan pushed_to_tested_input(const Ref<JoinKind>& test) {
  const ColumnSet tested = references(test->condition) & output_ids(test->left);
  const Plans inputs = join_inputs(test->left);
  const auto input = std::ranges::find_if(
      inputs, [&](const Plan& plan) { return output_ids(plan).includes(tested); });
  if (inputs.size() < 2 || input == inputs.end() || tested.empty()) return {};
  return test->left.transform(GRAFT_CASES {
    GRAFT_CASE((plan), plan = any<Plan>(), when(plan.node() == input->node())) {
      return test.with(Join.left = plan);
    };
  });
}

}  // namespace

// SimplifyMarkJoins: a mark that a filter requires, or forbids, is a semi or an anti join.
//   WHERE a IN (SELECT b FROM u)   =>   LEFT SEMI JOIN u ON a = b
// NOT IN is an anti join only where neither side can be NULL: one NULL in `u` drops every row.
GRAFT_RULE(SimplifyMarkJoins) {
  // A test that is never NULL only picks rows, as the condition does.
  GRAFT_CASE((join), join = MarkJoin.where(), when(deterministic(join->test))) {
    Exprs picking = conjuncts(join->condition);
    Exprs testing;
    for (const Expr& part : conjuncts(join->test)) {
      const bool moves = !nullable(part) && (testing.empty() || !can_fail(part));
      (moves ? picking : testing).push_back(part);
    }
    if (testing.size() == conjuncts(join->test).size()) return {};
    return join.with(MarkJoin.condition = conjunction(picking),
                     MarkJoin.test = conjunction(testing));
  };
  GRAFT_CASE((filter, l, r, on, test, mark), Filter(filter, MarkJoin(l, r, on, test, mark)),
             when(deterministic(filter))) {
    Exprs rest = conjuncts(filter);
    const bool required = std::erase(rest, mark) > 0;
    if (!required && (nullable(test) || std::erase(rest, Not(mark)) == 0)) return {};
    const Expr matches = conjunction(concatenated(conjuncts(on), conjuncts(test)));
    const Plan join = Join(required ? semi : anti, l, r, matches);
    return filtered(extended(join, {redefined(AttributeRef(mark), Literal(required))}), rest);
  };
}

// SimplifySingleJoins: a scalar subquery that cannot give two rows needs no check.
//   (SELECT max(v) FROM u WHERE u.k = t.k GROUP BY u.k)   =>   LEFT JOIN (...) ON u.k = t.k
// Under `GROUP BY u.k, u.j`, two groups may match.
GRAFT_RULE(SimplifySingleJoins) {
  GRAFT_CASE((l, r, on), Join(single, l, r, on), when(has_one_match(l, r, on))) {
    return Join(left, l, r, on);
  };
}

// EliminateOuterJoins: an outer join need not pad rows that a condition above it drops.
//   FROM t LEFT JOIN u ON t.k = u.k WHERE u.v > 0   =>   FROM t JOIN u ON t.k = u.k WHERE u.v > 0
// `WHERE coalesce(u.v, 1) > 0` keeps them.
GRAFT_RULE(EliminateOuterJoins, .order = Order::top_down) {
  GRAFT_CASE((condition, join), Filter(condition, join = Join.where()),
             when(deterministic(condition))) {
    return Filter(condition, without_rejected_rows(join, condition, context));
  };
  GRAFT_CASE((type, l, r, on), Join(type, l, r, on),
             when((l.is(Join) || r.is(Join)) && deterministic(on))) {
    const Plan new_left = filters_left(type) ? without_rejected_rows(l, on, context) : l;
    const Plan new_right = filters_right(type) ? without_rejected_rows(r, on, context) : r;
    return new_left == l && new_right == r ? Plan() : Join(type, new_left, new_right, on);
  };
}

// SimplifyUnmatchedJoins: an outer join of which only the padded rows are kept is an anti join.
//   FROM t LEFT JOIN u ON t.k = u.k WHERE u.k IS NULL   =>   FROM t ANTI JOIN u ON t.k = u.k
// `WHERE u.v IS NULL` also keeps the matches that have no `v`.
GRAFT_RULE(SimplifyUnmatchedJoins) {
  GRAFT_CASE((condition, join, kept, other),
             Filter(condition, join = Join(left, kept, other, _) | Join(right, other, kept, _)),
             when(condition.may_contain(IsNull) && deterministic(condition))) {
    return unmatched_rows(condition, join, kept, other, context);
  };
}

// PushSemiJoins: a semi or anti join that drops most rows runs before the inner joins.
//   FROM t JOIN u ON t.k = u.k WHERE t.a IN (SELECT b FROM v WHERE c = 1)
//     =>   FROM (FROM t WHERE a IN (SELECT b FROM v WHERE c = 1)) t JOIN u ON t.k = u.k
// One that tests `10 / t.a` stays: the join with `u` may be what drops the zeros.
GRAFT_RULE(PushSemiJoins) {
  GRAFT_CASE((test), test = Join(semi, _, _, _) | Join(anti, _, _, _),
             when(looks_selective(*test) && deterministic(test->left))) {
    return pushed_to_tested_input(test);
  };
}

}  // namespace graft::optimizer
