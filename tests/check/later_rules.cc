// Wrong rules that the generator was not developed against. Each comment says what the rule
// overlooks.

#include "graft/tests/check/rules.h"

namespace graft::check_test {
namespace {

// Rows on the preserved side that fail the test must stay.
GRAFT_RULE(PushOnIntoPreservedSide) {
  GRAFT_CASE((l, r, key, test), Join(JoinType::left, l, r, And(key, test)),
             when(!can_fail(test) && output_ids(l).includes(references(test)))) {
    return Join(JoinType::left, Filter(test, l), r, key);
  };
}

// A row where only one of the two is NULL.
GRAFT_RULE(SplitSum) {
  GRAFT_CASE((a, b), AggregateCall("sum", list(Add(a, b)), false, Expr()),
             when(type_of(a).is_integral())) {
    return Add(call("sum", {a}, context), call("sum", {b}, context));
  };
}

// Each input has to give the rows that the offset skips, too.
GRAFT_RULE(CapUnionInputs) {
  GRAFT_CASE((limit, output, inputs), limit = Limit(_, _, Union(output, inputs))) {
    Plans capped;
    for (const Plan& input : inputs) {
      if (input.is(Limit) || !limit->count) return {};
      capped.push_back(Limit(limit->count, 0U, input));
    }
    return limit.with(Limit.child = Union(output, capped));
  };
}

// `_` is a wildcard too.
GRAFT_RULE(LikeAsEquality) {
  GRAFT_CASE(
      (text, pattern), Like(text, Literal(pattern), _),
      when(!pattern.is_null() && pattern.bytes().find_first_of("%\\") == std::string::npos)) {
    return EqualTo(text, Literal(pattern));
  };
}

// A month that is too short: January 31 plus one and one is not January 31 plus two.
GRAFT_RULE(MergeAddMonths) {
  GRAFT_CASE((day, a, b),
             Call("add_months", list(Call("add_months", list(day, Literal(a))), Literal(b))),
             when(!a.is_null() && !b.is_null() && std::abs(a.integer()) < 1000 &&
                  std::abs(b.integer()) < 1000)) {
    const auto months = static_cast<int32_t>(a.integer() + b.integer());
    return call("add_months", {day, Literal(months)}, context);
  };
}

// Strings are in another order than the numbers that they spell.
GRAFT_RULE(CompareBeforeCast) {
  GRAFT_CASE((a, b), LessThan(Cast(a, TypeId::string), Cast(b, TypeId::string)),
             when(type_of(a).is_integral() && type_of(a) == type_of(b))) {
    return LessThan(a, b);
  };
}

}  // namespace

std::vector<Module> later_rules() {
  return {plugin_of(PushOnIntoPreservedSide()),
          plugin_of(SplitSum()),
          plugin_of(CapUnionInputs(), before("Rewrites")),
          plugin_of(LikeAsEquality()),
          plugin_of(MergeAddMonths()),
          plugin_of(CompareBeforeCast())};
}

}  // namespace graft::check_test
