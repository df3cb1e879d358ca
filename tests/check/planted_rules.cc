// Wrong rules. Each comment says what the rule overlooks.

#include "graft/algebra/plans/physical.h"
#include "graft/tests/check/rules.h"

namespace graft::check_test {
namespace {

bool reads_only(const Expr& expr, const Plan& plan) {
  return output_ids(plan).includes(references(expr));
}

// NULL.
GRAFT_RULE(FoldSelfEquality) {
  GRAFT_CASE((x), EqualTo(x, x)) { return Literal(true); };
}

// NULL.
GRAFT_RULE(FoldTimesZero) {
  GRAFT_CASE((), Multiply(_, Literal(0))) { return Literal(0); };
}

// NaN and the infinities.
GRAFT_RULE(FoldSelfDifference) {
  GRAFT_CASE((x), Subtract(x, x), when(type_of(x).is(TypeId::float64) && !nullable(x))) {
    return Literal(0.0);
  };
}

// The rows that the join pads with NULLs.
GRAFT_RULE(PushIntoNullSide) {
  GRAFT_CASE((test, l, r, on), Filter(test, Join(JoinType::left, l, r, on)),
             when(deterministic(test) && !references(test).empty() && reads_only(test, r))) {
    return Join(JoinType::left, l, Filter(test, r), on);
  };
}

// Later rows move up.
GRAFT_RULE(PushBelowLimit) {
  GRAFT_CASE((test, limit), Filter(test, limit = Limit.where()), when(deterministic(test))) {
    return limit.with(Limit.child = Filter(test, limit->child));
  };
}

// With no keys there is a row even for no input.
GRAFT_RULE(PushBelowAggregate) {
  GRAFT_CASE((test, groups), Filter(test, groups = Aggregate.where()),
             when(deterministic(test) && reads_only(test, groups->child))) {
    if (!groups->keys.empty()) return {};
    return groups.with(Aggregate.child = Filter(test, groups->child));
  };
}

// NULL on either side.
GRAFT_RULE(NotInAsAntiJoin) {
  GRAFT_CASE((x, query, child), Filter(Not(InSubquery(list(x), query)), child),
             when(outer_references(query).empty() && !has_subquery(x) && deterministic(x))) {
    return Join(JoinType::anti, child, query, EqualTo(x, output_of(query)[0]));
  };
}

// The same, once the subquery is a join.
GRAFT_RULE(MarkAsAntiJoin) {
  GRAFT_CASE((l, r, on, test, mark), Filter(Not(mark), MarkJoin(l, r, on, test, mark))) {
    Exprs columns = to_exprs(output_of(l));
    columns.push_back(Alias(Literal(false), AttributeRef(mark)->name, AttributeRef(mark)->id));
    return Project(columns, Join(JoinType::anti, l, r, And(on, test)));
  };
}

// It copies rand().
GRAFT_RULE(PushThroughAnyProject) {
  GRAFT_CASE((test, columns, child), Filter(test, Project(columns, child)),
             when(deterministic(test) && deterministic(child))) {
    return Project(columns, Filter(substitute(test, aliases_in(columns)), child));
  };
}

// It copies rand().
GRAFT_RULE(ExpandIn) {
  GRAFT_CASE((x, a, b), In(x, list(a, b)), when(!can_fail(a) && !can_fail(b))) {
    return Or(EqualTo(x, a), EqualTo(x, b));
  };
}

// The outer condition may be guarded by the inner one.
GRAFT_RULE(SwapFilters) {
  GRAFT_CASE((outer, inner, child), Filter(outer, Filter(inner, child)),
             when(deterministic(inner) && deterministic(outer))) {
    return Filter(And(outer, inner), child);
  };
}

// Duplicates.
GRAFT_RULE(DropDistinctFromSum) {
  GRAFT_CASE((sum), sum = AggregateCall("sum", _, true, _)) {
    return sum.with(AggregateCall.distinct = false);
  };
}

// Duplicates on the right.
GRAFT_RULE(SemiAsInnerJoin) {
  GRAFT_CASE((l, r, on), Join(JoinType::semi, l, r, on)) {
    return Project(to_exprs(output_of(l)), Join(JoinType::inner, l, r, on));
  };
}

// Letters that have no other case to come back from, such as ß.
GRAFT_RULE(SkipInnerUpper) {
  GRAFT_CASE((x), Call("lower", list(Call("upper", list(x))))) {
    return call("lower", {x}, context);
  };
}

// The result's type.
GRAFT_RULE(DropWideningCast) {
  GRAFT_CASE((x), Cast(x, TypeId::bigint), when(type_of(x).is(TypeId::integer))) { return x; };
}

// SimplifyComparisons turns it back.
GRAFT_RULE(PutLiteralFirst) {
  GRAFT_CASE((x, y), LessThan(x = Attribute.where(), y = Literal(_))) { return GreaterThan(y, x); };
}

// On physical plans: the offset.
GRAFT_RULE(ForgetOffset) {
  GRAFT_CASE((limit), limit = LimitExec.where()) { return limit.with(LimitExec.offset = 0U); };
}

// In analysis, and it cannot be switched off: NULL.
GRAFT_RULE(CountEveryRow, .mandatory = true) {
  GRAFT_CASE((count), count = AggregateCall("count", list(Attribute.where()), false, _)) {
    return count.with(AggregateCall.arguments = Exprs{Literal(1)});
  };
}

}  // namespace

std::vector<Module> planted_rules() {
  return {plugin_of(FoldSelfEquality()),
          plugin_of(FoldTimesZero()),
          plugin_of(FoldSelfDifference()),
          plugin_of(PushIntoNullSide()),
          plugin_of(PushBelowLimit()),
          plugin_of(PushBelowAggregate()),
          plugin_of(NotInAsAntiJoin(), before("Subqueries")),
          plugin_of(MarkAsAntiJoin()),
          plugin_of(PushThroughAnyProject()),
          plugin_of(ExpandIn(), after("Finish")),
          plugin_of(SwapFilters()),
          plugin_of(DropDistinctFromSum()),
          plugin_of(SemiAsInnerJoin()),
          plugin_of(SkipInnerUpper()),
          plugin_of(DropWideningCast()),
          plugin_of(PutLiteralFirst()),
          plugin_of(ForgetOffset(), after("Preparation")),
          plugin_of(CountEveryRow(), after("Checks"))};
}

}  // namespace graft::check_test
