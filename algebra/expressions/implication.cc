// A search for a row that makes the premise true and the conclusion not. The literals that an
// expression is compared with cut its values into regions, within which no test can tell one value
// from another, so it is enough to try one region after another.

#include "graft/algebra/expressions/implication.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cstdint>
#include <optional>

#include "graft/algebra/algebra.h"
#include "graft/algebra/plans/equivalence.h"

namespace graft {
namespace {

constexpr int64_t max_steps = 5'000'000;

// In this order, AND is the lesser of two truths and OR the greater.
enum class Truth : uint8_t { no, unknown, yes };
Truth truth_of(bool holds) { return holds ? Truth::yes : Truth::no; }
Truth opposite(Truth truth) {
  return truth == Truth::unknown ? truth : truth_of(truth == Truth::no);
}

// What a condition may still be, while some variables have no region.
struct Outcomes {
  Truth least = Truth::no;
  Truth most = Truth::yes;
};

bool is_less(const Value& a, const Value& b) { return compare(a, b) < 0; }
bool is_same(const Value& a, const Value& b) { return compare(a, b) == 0; }

// Region 0 is NULL, region 2i + 2 is cuts[i], and the odd ones lie between and around the cuts.
struct Variable {
  Expr subject;
  std::vector<Value> cuts{};
  std::optional<size_t> region{};

  size_t regions() const { return 2 * cuts.size() + 2; }
  size_t region_of(const Value& cut) const {
    return 2 * (std::ranges::lower_bound(cuts, cut, is_less) - cuts.begin()) + 2;
  }
  // No integer lies between 5 and 6.
  bool is_empty(size_t tried) const {
    if (tried % 2 == 0 || cuts.empty()) return false;
    const DataType type = cuts[0].type();
    if (type.is(TypeId::boolean)) return true;
    const size_t next = tried / 2;
    return type.storage() <= Storage::i128 && next > 0 && next < cuts.size() &&
           cuts[next - 1].wide() + 1 == cuts[next].wide();
  }
};

// What a condition says of one variable.
struct Test {
  size_t variable = 0;
  std::vector<Value> cuts{};  // several only if `below` and `above` agree
  Truth null = Truth::unknown;
  Truth below = Truth::no;
  Truth equal = Truth::no;
  Truth above = Truth::no;
  std::vector<size_t> regions{};  // of the cuts, ascending

  Truth in(size_t region) const {
    if (region == 0) return null;
    if (std::ranges::binary_search(regions, region)) return equal;
    return regions.empty() || region < regions[0] ? below : above;
  }
};

// A condition, after its operands.
struct Gate {
  enum class Form : uint8_t { constant, test, negation, both, either };
  Form form;
  size_t left = 0;  // a gate or a test
  size_t right = 0;
  Outcomes outcomes{};
};

bool is_cut(const Expr& expr) { return expr.is(Literal) && !type_of(expr).is_nested(); }
bool is_order_test(const Expr& expr) {
  return expr.is(EqualTo) || expr.is(LessThan) || expr.is(LessThanOrEqual) ||
         expr.is(GreaterThan) || expr.is(GreaterThanOrEqual);
}

// The columns that make an expression NULL if one of them is.
Exprs strict_columns(const Expr& expr) {
  Exprs columns;
  walk(expr, [&](const Tree& node) {
    if (node.is(Attribute)) columns.emplace_back(node);
    return Expr::holds(node) && Expr(node).facts().strict ? Next::descend : Next::skip_children;
  });
  return columns;
}

class Search {
 public:
  // The conclusion's variables come first, so that the search ends early where it is true.
  Search(const Expr& premise, const Expr& conclusion, int64_t& steps)
      : steps_(steps), conclusion_(add(conclusion)), premise_(add(premise)) {
    add_strictness();
    for (Variable& variable : variables_) {
      std::ranges::sort(variable.cuts, is_less);
      variable.cuts.erase(std::ranges::unique(variable.cuts, is_same).begin(), variable.cuts.end());
    }
    for (Test& test : tests_) {
      for (const Value& cut : test.cuts) {
        test.regions.push_back(variables_[test.variable].region_of(cut));
      }
      std::ranges::sort(test.regions);
    }
  }

  // Each level costs a step for each gate, which keeps the recursion shallow.
  bool may_have_counterexample(size_t next = 0) {
    if ((steps_ -= std::ssize(gates_)) < 0) return true;
    for (Gate& gate : gates_) gate.outcomes = outcomes_of(gate);
    if (gates_[premise_].outcomes.most != Truth::yes) return false;
    if (gates_[conclusion_].outcomes.least == Truth::yes) return false;
    if (next == variables_.size()) return true;
    Variable& variable = variables_[next];
    for (size_t region = 0; region < variable.regions(); ++region) {
      variable.region = region;
      if (!variable.is_empty(region) && may_have_counterexample(next + 1)) return true;
    }
    variable.region.reset();
    return false;
  }

 private:
  using enum Gate::Form;

  Outcomes outcomes_of(const Gate& gate) const {
    if (gate.form == constant) return gate.outcomes;
    if (gate.form == test) {
      const Test& tested = tests_[gate.left];
      const auto region = variables_[tested.variable].region;
      return region ? Outcomes{tested.in(*region), tested.in(*region)} : Outcomes{};
    }
    const Outcomes a = gates_[gate.left].outcomes;
    const Outcomes b = gates_[gate.right].outcomes;
    if (gate.form == negation) return {opposite(a.most), opposite(a.least)};
    if (gate.form == both) return {std::min(a.least, b.least), std::min(a.most, b.most)};
    return {std::max(a.least, b.least), std::max(a.most, b.most)};
  }

  size_t add(const Expr& condition) {
    absl::flat_hash_map<Tree, size_t> added;
    const auto enter = [&](const Tree& node) {
      if (added.contains(node)) return false;
      if (node.is(And) || node.is(Or) || node.is(Not)) return true;
      added.emplace(node, add_leaf(Expr(node)));
      return false;
    };
    walk_up(condition, enter, [&](const Tree& node) {
      const Exprs operands = Expr(node).children();
      const Gate::Form form = node.is(Not) ? negation : node.is(And) ? both : either;
      added.emplace(node, add(Gate{form, added.at(operands.front()), added.at(operands.back())}));
    });
    return added.at(condition);
  }

  size_t add(const Gate& gate) {
    gates_.push_back(gate);
    return gates_.size() - 1;
  }

  size_t add(const Expr& subject, Test tested) {
    const auto [found, is_new] = subjects_.emplace(subject, variables_.size());
    if (is_new) variables_.push_back({subject});
    tested.variable = found->second;
    std::vector<Value>& cuts = variables_[tested.variable].cuts;
    cuts.insert(cuts.end(), tested.cuts.begin(), tested.cuts.end());
    if (!tested.cuts.empty() && tested.cuts[0].type().is(TypeId::boolean)) {
      cuts.insert(cuts.end(), {Value(false), Value(true)});
    }
    tests_.push_back(std::move(tested));
    return add(Gate{test, tests_.size() - 1});
  }

  size_t add_constant(Truth truth) {
    return add(Gate{.form = constant, .outcomes = {truth, truth}});
  }

  size_t add_null_test(const Expr& subject, bool wants_null) {
    const Truth other = truth_of(!wants_null);
    return add(subject, {.null = opposite(other), .below = other, .equal = other, .above = other});
  }

  size_t add_leaf(const Expr& leaf) {
    if (const auto* literal = leaf.as(Literal)) {
      const Value& value = literal->value;
      return add_constant(value.is_null() ? Truth::unknown : truth_of(value.boolean()));
    }
    if (leaf.is(IsNull) || leaf.is(IsNotNull)) {
      return add_null_test(leaf.as(NullTest)->child, leaf.is(IsNull));
    }
    if (const auto* in = leaf.as(In);
        in && !in->candidates.empty() && std::ranges::all_of(in->candidates, is_cut)) {
      return add_membership(*in);
    }
    if (is_order_test(leaf) || leaf.is(EqualNullSafe)) {
      const Expr turned = is_cut(leaf.as(Comparison)->left) ? mirrored(leaf) : leaf;
      if (is_order_test(leaf) || is_cut(turned.as(Comparison)->right)) {
        return add_comparison(turned);
      }
    }
    return add(leaf, {.cuts = {true}, .equal = Truth::yes});
  }

  size_t add_membership(const InNode& in) {
    Test tested{.equal = Truth::yes};
    for (const Expr& candidate : in.candidates) {
      const Value& value = candidate.as(Literal)->value;
      if (value.is_null()) {
        tested.below = tested.above = Truth::unknown;
      } else {
        tested.cuts.push_back(value);
      }
    }
    return add(in.value, std::move(tested));
  }

  size_t add_comparison(const Expr& comparison) {
    const auto& [left, right] = *comparison.as(Comparison);
    const bool null_safe = comparison.is(EqualNullSafe);
    Test tested{.cuts = {is_cut(right) ? right.as(Literal)->value : Value(0)},
                .null = null_safe ? Truth::no : Truth::unknown,
                .below = truth_of(comparison.is(LessThan) || comparison.is(LessThanOrEqual)),
                .equal = truth_of(!comparison.is(LessThan) && !comparison.is(GreaterThan)),
                .above = truth_of(comparison.is(GreaterThan) || comparison.is(GreaterThanOrEqual))};
    if (tested.cuts[0].is_null()) {
      return null_safe ? add_null_test(left, true) : add_constant(Truth::unknown);
    }
    // Two expressions make one variable: the sign of their difference.
    return add(is_cut(right) ? left : Expr(Tuple(Exprs{left, right})), std::move(tested));
  }

  // Adds to the premise that `a + 1` is NULL where `a` is.
  void add_strictness() {
    for (const Variable& variable : std::vector(variables_)) {
      const Expr& subject = variable.subject;
      for (const Expr& operand : subject.is(Tuple) ? subject.children() : Exprs{subject}) {
        for (const Expr& column : strict_columns(operand)) {
          if (column == subject || !subjects_.contains(column)) continue;
          const Gate fact{either, add_null_test(column, false), add_null_test(subject, true)};
          premise_ = add(Gate{both, premise_, add(fact)});
        }
      }
    }
  }

  int64_t& steps_;
  absl::flat_hash_map<Expr, size_t> subjects_;
  std::vector<Variable> variables_;
  std::vector<Test> tests_;
  std::vector<Gate> gates_;
  size_t conclusion_;
  size_t premise_;
};

}  // namespace

bool implies(const Expr& premise, const Expr& conclusion) {
  if (!deterministic(conclusion)) return false;
  // Two calls of rand() are equal trees, but not one value.
  Exprs known = conjuncts(canonical(premise));
  std::erase_if(known, [](const Expr& conjunct) { return !deterministic(conjunct); });
  const absl::flat_hash_set<Expr> given(known.begin(), known.end());
  const Expr all_known = conjunction(known);
  int64_t steps = max_steps;
  return std::ranges::all_of(conjuncts(canonical(conclusion)), [&](const Expr& wanted) {
    return given.contains(wanted) || !Search(all_known, wanted, steps).may_have_counterexample();
  });
}

}  // namespace graft
