// Subqueries become joins, the innermost first. Each adds a column to the input of the node that
// holds it, and that column takes its place.

#include <absl/container/flat_hash_set.h>

#include "graft/planner/logical/building.h"
#include "graft/planner/logical/decorrelation.h"
#include "graft/planner/logical/guards.h"
#include "graft/planner/logical/properties.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {
namespace {

using enum JoinType;

bool has_exactly_one_row(Plan plan) {
  while (plan.is(Project)) plan = plan.as(Project)->child;
  if (const auto* values = plan.as(Values)) return values->rows.size() == 1;
  return plan.is(Aggregate) && plan.as(Aggregate)->keys.empty();
}

// A simpler plan that has rows exactly when `plan` has.
Plan existence_of(Plan plan) {
  while (true) {
    const auto* limit = plan.as(Limit);
    const auto* groups = plan.as(Aggregate);
    if (groups && groups->keys.empty()) return one_row();
    const bool keeps_a_row = limit && limit->offset == 0 && limit->count != 0U;
    if (!keeps_a_row && !groups && !plan.is(Project) && !plan.is(Sort)) return plan;
    plan = plan.children()[0];
  }
}

auto any_subquery() { return ScalarSubquery(_) | Exists(_) | InSubquery(_, _); }
Plan plan_of(const Expr& subquery) { return subquery.children<Plan>().front(); }

// The overflow of an aggregate itself is not counted, as in Spark: every sum would need a domain.
bool needs_guard(const Expr& subquery) {
  const Plan plan = plan_of(subquery);
  if (subquery.is(ScalarSubquery) && !has_at_most(1, plan)) return true;
  return can_fail(subquery) && !walk(plan, [](const Tree& node) {
           if (!Expr::holds(node) || node.is(Alias) || node.is(AggregateCall)) return Next::descend;
           return can_fail(Expr(node)) ? Next::stop : Next::skip_children;
         });
}

bool is_lateral(const JoinNode& join) {
  return outer_references(join.right).intersects(output_ids(join.left));
}

bool holds_subquery(const Plan& node) {
  bool found = false;
  node.for_each_child(
      [&](const Tree& child) { found |= Expr::holds(child) && has_subquery(child); });
  return found;
}

class Unnester {
 public:
  explicit Unnester(Context& context) : context_(context) {}

  Plan unnest(const Plan& plan) {
    const auto cases = GRAFT_CASES {
      GRAFT_CASE((join), join = Join.where(), when(is_lateral(*join) || holds_subquery(join))) {
        return projected(unnest_join(*join), columns_of(join));
      };
      GRAFT_CASE((node), node = any<Plan>(), when(holds_subquery(node))) {
        return projected(unnest_node(node), columns_of(node));
      };
    };
    return plan.transform(cases, Scope::enter_nested);
  }

 private:
  // The analyzer may use one subquery in several places. Each join needs columns of its own.
  Plan claimed(const Plan& subquery) {
    return claimed_.insert(subquery).second ? subquery : fresh_copy(subquery, context_).plan;
  }

  // The subquery as the right side of a join, for the rows of `input` that pass `guard`, if any.
  Decorrelated flattened(Plan& input, const Plan& subquery, const Expr& guard) {
    if (!guard) return decorrelate(input, subquery, context_);
    const Expr named = new_alias(guard, "needed", context_);
    const Exprs needed = {to_attribute(named)};
    input = extended(input, {named});
    const auto [rows, conditions] = decorrelate(filtered(input, needed), subquery, context_);
    return {rows, concatenated(needed, conditions)};
  }

  Expr join_scalar(Plan& input, const Plan& subquery, const Expr& guard) {
    if (has_exactly_one_row(subquery) && !guard) {
      input = lateral_join(input, subquery, context_);
    } else if (outer_references(subquery).empty() && !has_at_most(1, subquery) && !guard) {
      // Checked once and not for each row, the value joins like a table of one row.
      input = Join(inner, input, Join(single, one_row(), subquery, Literal(true)), Literal(true));
    } else {
      const auto [rows, conditions] = flattened(input, subquery, guard);
      input = Join(has_at_most(1, subquery) ? left : single, input, rows, conjunction(conditions));
    }
    return as_nullable(output_of(subquery).front());
  }

  Expr join_mark(Plan& input, const Plan& subquery, const Expr& test, const Expr& guard) {
    const auto [rows, conditions] = flattened(input, subquery, guard);
    const Expr mark = new_attribute({"mark", TypeId::boolean, nullable(test)}, context_);
    input = MarkJoin(input, rows, conjunction(conditions), test, mark);
    return mark;
  }

  Expr join_in(Plan& input, const Exprs& values, const Plan& subquery, const Expr& guard) {
    Exprs tests;
    for (Expr value : values) {
      // The test runs once for each pair of rows, and the value must be the same each time.
      if (!deterministic(value)) {
        const Expr named = new_alias(value, "value", context_);
        input = extended(input, {named});
        value = to_attribute(named);
      }
      tests.push_back(EqualTo(value, output_of(subquery)[tests.size()]));
    }
    return join_mark(input, subquery, conjunction(tests), guard);
  }

  Expr join_subquery(Plan& input, const Expr& subquery, const Expr& guard) {
    const Plan plan = claimed(plan_of(subquery));
    if (const auto* in = subquery.as(InSubquery)) return join_in(input, in->values, plan, guard);
    if (subquery.is(Exists)) return join_mark(input, existence_of(plan), Literal(true), guard);
    return join_scalar(input, plan, guard);
  }

  // Joins the subqueries in `expr` to `input`, and returns it without them. One that can fail is
  // joined only to the rows that would evaluate it.
  Expr extract(const Expr& expr, Plan& input) {
    if (!has_subquery(expr)) return expr;
    const auto guards = subquery_guards(expr);
    absl::flat_hash_map<Expr, Expr> joined;
    const auto guard_of = [&](const Expr& subquery) -> Expr {
      const Expr& guard = guards.at(plan_of(subquery));
      if (!guard || !deterministic(guard) || !needs_guard(subquery)) return {};
      return guard.transform(GRAFT_CASES {
        GRAFT_CASE((earlier), earlier = any_subquery()) { return joined.at(earlier); };
      });
    };
    return expr.transform(GRAFT_CASES {
      GRAFT_CASE((subquery), subquery = any_subquery()) {
        if (!joined.contains(subquery)) {
          joined.emplace(subquery, join_subquery(input, subquery, guard_of(subquery)));
        }
        return joined.at(subquery);
      };
    });
  }

  // Each subquery sees only the rows that pass the conjuncts before it.
  Plan unnest_filter(const Expr& condition, Plan input) {
    const auto can_go_first = [&](const Expr& conjunct) {
      return deterministic(condition) && !can_fail(conjunct) && !has_subquery(conjunct);
    };
    const Exprs parts = conjuncts(condition);
    input = filtered(input, only(parts, can_go_first));
    for (const Expr& part : only(parts, std::not_fn(can_go_first))) {
      const Expr plain = extract(part, input);
      input = filtered(input, {plain});
    }
    return input;
  }

  Plan unnest_node(const Plan& node) {
    if (const auto* filter = node.as(Filter))
      return unnest_filter(filter->condition, filter->child);
    if (const auto* values = node.as(Values)) {
      return unnest_node(Expand(values->output, values->rows, one_row()));
    }
    if (const auto* groups = node.as(Aggregate)) {
      // A subquery beside the calls belongs to the groups, not to the rows.
      const auto [calls, results] = split_aggregates(
          groups->aggregates, [](const Expr& column, const Expr&) { return column; });
      const Plan below = unnest_on_child(Aggregate(groups->keys, calls, groups->child));
      const Exprs keys = to_exprs(to_attributes(groups->keys));
      return unnest_on_child(Project(concatenated(keys, results), below));
    }
    return unnest_on_child(node);
  }

  Plan unnest_on_child(const Plan& node) {
    const Plans children = node.children();
    if (children.size() != 1) {
      throw Error("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_IN_EXISTS_SUBQUERY",
                  fmt::format("A {} cannot hold a subquery.", node.kind().name));
    }
    Plan input = children[0];
    return node.map_children<Expr>([&](const Expr& expr) { return extract(expr, input); })
        .map_children([&](const Plan&) { return input; });
  }

  Plan unnest_join(JoinNode join) {
    if (join.type == inner) {
      const Plan pairs = is_lateral(join) ? lateral_join(join.left, join.right, context_)
                                          : Join(inner, join.left, join.right, Literal(true));
      return unnest_filter(join.condition, pairs);
    }
    if (!is_lateral(join)) {
      join.condition = extract_one_sided(join);
      if (!has_subquery(join.condition))
        return Join(join.type, join.left, join.right, join.condition);
      if (join.type == right) join = {left, join.right, join.left, join.condition};
    }
    if (join.type == right || join.type == full) {
      throw Error(
          "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_"
          "CONDITION",
          "A subquery in a FULL JOIN's condition cannot read both sides of the join.");
    }
    // The matches of a left row are the right rows that meet the condition: a lateral subquery.
    const Plan matches = unnest_filter(join.condition, join.right);
    const auto [rows, conditions] = decorrelate(join.left, matches, context_);
    return Join(join.type, join.left, rows, conjunction(conditions));
  }

  // Joins each subquery that reads one side alone to that side, and returns the new condition.
  Expr extract_one_sided(JoinNode& join) {
    return join.condition.transform(GRAFT_CASES {
      GRAFT_CASE((subquery), subquery = any_subquery()) {
        const ColumnSet read = references(subquery);
        if (!read.intersects(output_ids(join.left))) return extract(subquery, join.right);
        return read.intersects(output_ids(join.right)) ? Expr() : extract(subquery, join.left);
      };
    });
  }

  Context& context_;
  absl::flat_hash_set<Plan> claimed_;
};

}  // namespace

// UnnestSubqueries: subqueries and lateral joins become plain joins.
//   SELECT (SELECT count(*) FROM u WHERE u.k = t.k) FROM t
//     =>   SELECT coalesce(c, 0) FROM t LEFT JOIN (SELECT k, count(*) c FROM u GROUP BY k) USING
//     (k)
// Without the coalesce, a row of `t` that has no match would count NULL.
GRAFT_RULE(UnnestSubqueries, .order = Order::root_only, .mandatory = true) {
  GRAFT_CASE((plan), plan = any<Plan>(), when(has_subquery(plan) || plan.may_contain(Join))) {
    const Plan unnested = Unnester(context).unnest(plan);
    return unnested == plan ? Plan() : with_exact_nullability(unnested);
  };
}

}  // namespace graft::optimizer
