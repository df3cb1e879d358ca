#include <set>
#include <utility>

#include "graft/planner/logical/building.h"
#include "graft/planner/logical/comparisons.h"
#include "graft/planner/logical/key_rules.h"
#include "graft/planner/logical/properties.h"

namespace graft::optimizer {
namespace {

const Value& literal_of(const Expr& comparison) {
  return comparison.as(Comparison)->right.as(Literal)->value;
}

bool is_value(const Expr& expr) { return expr.is(Literal) && !nullable(expr); }

// What a conjunct compares with literals or tests for NULL, if that is all it does.
Expr tested_value(const Expr& conjunct) {
  Expr value;
  if (const auto* test = conjunct.as(NullTest)) value = test->child;
  if (const auto* in = conjunct.as(In); in && std::ranges::all_of(in->candidates, is_value)) {
    if (!in->candidates.empty()) value = in->value;
  }
  const bool differs = conjunct.is(Not) && conjunct.as(Not)->child.is(EqualTo);
  const Expr& test = differs ? conjunct.as(Not)->child : conjunct;
  if (asks_order(test) && is_value(test.as(Comparison)->right)) value = test.as(Comparison)->left;
  const bool fits = value && !can_fail(value) && !type_of(value).is_nested() &&
                    type_of(value).user_name().empty();
  return fits ? value : Expr();
}

bool passes(const Value& value, const Expr& bound) {
  if (!bound) return true;
  const auto side = compare(value, literal_of(bound));
  if (side == 0) return bound.is(LessThanOrEqual) || bound.is(GreaterThanOrEqual);
  return (side < 0) == asks_less(bound);
}

// The tests of one value in a condition.
class Tests {
 public:
  explicit Tests(const Exprs& tests) {
    for (const Expr& test : tests) {
      if (test.is(IsNull)) {
        is_null_ = test;
      } else if (test.is(IsNotNull)) {
        is_not_null_ = test;
      } else if (test.is(Not)) {
        exclusions_.push_back(test);
      } else if (test.is(EqualTo) || test.is(In)) {
        lists_.push_back(test.is(In) ? test.as(In)->candidates : Exprs{test.as(EqualTo)->right});
      } else {
        Expr& bound = asks_less(test) ? upper_ : lower_;
        if (passes(literal_of(test), bound)) bound = test;
      }
    }
  }

  // The fewest tests that say the same.
  Exprs simplified(const Expr& value) const {
    const bool has_values = lower_ || upper_ || !lists_.empty() || !exclusions_.empty();
    if (is_null_) return {has_values || is_not_null_ ? Literal(false) : is_null_};
    if (!has_values) return {is_not_null_};
    if (!lists_.empty()) return {one_of(value, lists_[0])};
    if (lower_ && upper_ && compare(literal_of(lower_), literal_of(upper_)) >= 0) {
      return {one_of(value, {lower_.as(Comparison)->right})};
    }
    const auto is_in_range = [&](const Expr& test) {
      return is_within_bounds(literal_of(test.as(Not)->child));
    };
    const auto is_there = [](const Expr& bound) { return static_cast<bool>(bound); };
    return concatenated(only(Exprs{lower_, upper_}, is_there), only(exclusions_, is_in_range));
  }

 private:
  struct Before {
    bool operator()(const Value& a, const Value& b) const { return compare(a, b) < 0; }
  };
  using Sorted = std::set<Value, Before>;

  bool is_within_bounds(const Value& value) const {
    return passes(value, lower_) && passes(value, upper_);
  }

  // The test for those of `candidates` that pass all the others.
  Expr one_of(const Expr& value, Exprs candidates) const {
    const auto value_of = [](const Expr& literal) -> auto& { return literal.as(Literal)->value; };
    for (size_t i = 1; i < lists_.size(); ++i) {
      Sorted listed;
      for (const Expr& literal : lists_[i]) listed.insert(value_of(literal));
      std::erase_if(candidates, [&](const Expr& e) { return !listed.contains(value_of(e)); });
    }
    Sorted excluded;
    for (const Expr& test : exclusions_) excluded.insert(literal_of(test.as(Not)->child));
    std::erase_if(candidates, [&](const Expr& e) {
      return !is_within_bounds(value_of(e)) || excluded.contains(value_of(e));
    });
    if (candidates.empty()) return Literal(false);
    return candidates.size() == 1 ? Expr(EqualTo(value, candidates[0])) : In(value, candidates);
  }

  Expr lower_;
  Expr upper_;
  Expr is_null_;
  Expr is_not_null_;
  std::vector<Exprs> lists_;
  Exprs exclusions_;
};

// What replaces the tests of a value stands where the first of them did, so it guards no less.
Expr with_ranges_merged(const Expr& condition) {
  const Exprs parts = conjuncts(condition);
  Exprs values;
  absl::flat_hash_map<Expr, Exprs> tests;
  for (const Expr& part : parts) {
    if (values.emplace_back(tested_value(part))) tests[values.back()].push_back(part);
  }
  for (auto next = tests.begin(); next != tests.end();) {
    const auto entry = next++;
    const size_t count = entry->second.size();
    if (count > 1) entry->second = Tests(entry->second).simplified(entry->first);
    if (entry->second[0].is(Literal)) return Literal(false);
    if (entry->second.size() == count) tests.erase(entry);
  }
  if (tests.empty()) return {};
  Exprs merged;
  for (size_t i = 0; i < parts.size(); ++i) {
    const auto entry = values[i] ? tests.find(values[i]) : tests.end();
    merged =
        concatenated(std::move(merged),
                     entry == tests.end() ? Exprs{parts[i]} : std::exchange(entry->second, {}));
  }
  return conjunction(merged);
}

}  // namespace

// SimplifyRanges: the tests of one value against literals become the fewest that say the same.
//   WHERE a > 5 AND a > 7 AND a IN (6, 8)   =>   WHERE a = 8
//   WHERE a > 5 AND a < 3   =>   WHERE false
// In a SELECT list that stays: it is NULL where `a` is.
GRAFT_RULE(SimplifyRanges) {
  GRAFT_CASE((condition, child), Filter(condition = And(_, _), child),
             when(deterministic(condition))) {
    const Expr merged = with_ranges_merged(condition);
    return merged ? Filter(merged, child) : Plan();
  };
  GRAFT_CASE((join, condition), join = Join(_, _, _, condition = And(_, _)),
             when(deterministic(condition))) {
    const Expr merged = with_ranges_merged(condition);
    return merged ? join.with(Join.condition = merged) : Plan();
  };
}

}  // namespace graft::optimizer
