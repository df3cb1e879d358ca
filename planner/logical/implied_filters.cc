// Filters that follow from a plan's conditions, and that can run earlier than those.

#include <memory>

#include "graft/planner/logical/building.h"
#include "graft/planner/logical/properties.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {
namespace {

// The column that a conjunct tests against literals, in a way that no NULL passes.
Expr tested_column(const Expr& conjunct) {
  const Expr& test = conjunct.is(Not) ? conjunct.as(Not)->child : conjunct;
  if (!test.is(In) && !((test.is(Comparison) || test.is(StringTest)) && test.facts().strict)) {
    return {};
  }
  const Exprs operands = test.children();
  const auto is_literal = [](const Expr& e) { return e.is(Literal); };
  const bool fits = operands.size() > 1 && operands[0].is(Attribute) &&
                    std::all_of(operands.begin() + 1, operands.end(), is_literal);
  return fits ? operands[0] : Expr();
}

// Classes of equal columns, learned from the leaves of a plan upwards. An outer join pads all the
// members of a class or none, so whenever one is not NULL, all are equal and pass its tests.
class EqualColumns {
 public:
  // Takes in a condition that all rows meet from here on. Returns what is newly known of `visible`.
  Exprs learn(const Expr& condition, const ColumnSet& visible) {
    Exprs implied;
    const Exprs parts = conjuncts(condition);
    for (const Expr& part : parts) {
      if (const Expr column = tested_column(part)) {
        Class& equal = *class_of(column);
        if (!add_test(equal, part)) continue;
        for (const Expr& member : equal.members) {
          if (id_of(member) != id_of(column)) implied.push_back(applied(part, member));
        }
      } else if (const auto* equal = part.as(EqualTo); equal && on_columns(*equal)) {
        merge(equal->left, equal->right, implied);
      }
    }
    return only(std::move(implied), [&](const Expr& test) { return reads_only(test, visible); });
  }

  void learn_alias(const Expr& alias) {
    const Expr source = without_alias(alias);
    if (!alias.is(Alias) || !source.is(Attribute)) return;
    const std::shared_ptr<Class> equal = class_of(source);
    equal->members.push_back(to_attribute(alias));
    classes_[id_of(alias)] = equal;
  }

  // What the rows of `side` must meet to match under a condition that other rows need not meet.
  Exprs needed_to_match(const Expr& condition, const ColumnSet& side, const ColumnSet& other) {
    Exprs implied;
    for (const Expr& part : conjuncts(condition)) {
      const auto key = as_key(part, side, other);
      if (!key || !part.is(EqualTo) || !on_columns(*part.as(EqualTo))) continue;
      for (const Expr& test : missing_tests(*class_of(key->first), *class_of(key->second))) {
        implied.push_back(applied(test, key->first));
      }
    }
    return implied;
  }

 private:
  // More tests of one column seldom drop more rows, and each is copied to every member.
  static constexpr size_t most_tests = 8;

  struct Class {
    Exprs members;
    Exprs tests;  // on the first member
  };

  static bool on_columns(const ComparisonNode& equal) {
    return equal.left.is(Attribute) && equal.right.is(Attribute);
  }
  static Expr applied(const Expr& test, const Expr& column) {
    // An outer join may have padded the column since it was last seen.
    return substitute(test, {{id_of(tested_column(test)), as_nullable(AttributeRef(column))}});
  }
  static bool has_test(const Class& equal, const Expr& test) {
    return std::ranges::count(equal.tests, applied(test, equal.members.front())) > 0;
  }
  static bool add_test(Class& equal, const Expr& test) {
    if (equal.tests.size() >= most_tests || (!equal.tests.empty() && has_test(equal, test))) {
      return false;
    }
    equal.tests.push_back(applied(test, equal.members.front()));
    return true;
  }
  static Exprs missing_tests(const Class& equal, const Class& other) {
    return only(other.tests, [&](const Expr& test) { return !has_test(equal, test); });
  }

  std::shared_ptr<Class> class_of(const Expr& column) {
    std::shared_ptr<Class>& equal = classes_[id_of(column)];
    if (!equal) equal = std::make_shared<Class>(Class{{column}, {}});
    return equal;
  }

  void merge(const Expr& a, const Expr& b, Exprs& implied) {
    std::shared_ptr<Class> kept = class_of(a);
    std::shared_ptr<Class> absorbed = class_of(b);
    if (kept == absorbed) return;
    if (kept->members.size() < absorbed->members.size()) std::swap(kept, absorbed);
    for (const Expr& test : missing_tests(*absorbed, *kept)) {
      for (const Expr& member : absorbed->members) implied.push_back(applied(test, member));
    }
    for (const Expr& test : absorbed->tests) {
      if (!add_test(*kept, test)) continue;
      for (const Expr& member : kept->members) implied.push_back(applied(test, member));
    }
    for (const Expr& member : absorbed->members) {
      kept->members.push_back(member);
      classes_[id_of(member)] = kept;
    }
  }

  absl::flat_hash_map<ColumnId, std::shared_ptr<Class>> classes_;
};

Plan with_tests(const Ref<JoinKind>& join, const Exprs& tests) {
  if (tests.empty()) return {};
  return join.with(Join.condition = conjunction(concatenated(tests, conjuncts(join->condition))));
}

// A test of `columns` alone that every row passes for which `conjunct` is true, if there is one.
Expr weakened(const Expr& conjunct, const ColumnSet& columns) {
  if (reads_only(conjunct, columns)) return can_fail(conjunct) ? PassOnError(conjunct) : Expr();
  if (!conjunct.is(Or)) return {};
  Exprs alternatives;
  for (const Expr& alternative : disjuncts(conjunct)) {
    const Exprs local = only(conjuncts(alternative), [&](const Expr& part) {
      return !can_fail(part) && reads_only(part, columns);
    });
    if (local.empty()) return {};
    alternatives.push_back(conjunction(local));
  }
  return disjunction(alternatives);
}

// What a condition implies for each single input of the joins in `side`.
Exprs weakened_for_inputs(const Expr& condition, const Plan& side) {
  Exprs implied;
  for (const Expr& conjunct : conjuncts(condition)) {
    if (!conjunct.is(Or) && !can_fail(conjunct)) continue;
    const ColumnSet read = references(conjunct);
    for (const Plan& input : join_inputs(side)) {
      if (!read.intersects(output_ids(input))) continue;
      if (Expr test = weakened(conjunct, output_ids(input))) implied.push_back(std::move(test));
    }
  }
  return implied;
}

bool has_weaker_forms(const Expr& condition) {
  return deterministic(condition) && (can_fail(condition) || condition.may_contain(Or));
}

}  // namespace

// InferFromEqualities: what is known of a column is known of those that equal it.
//   FROM t JOIN u ON t.a = u.b WHERE t.a < 5   =>   ... WHERE t.a < 5 AND u.b < 5
// A test of the padded side of an outer join says nothing of the other.
GRAFT_RULE(InferFromEqualities, .order = Order::root_only) {
  GRAFT_CASE((plan), plan = any<Plan>(), when(plan.may_contain(EqualTo))) {
    EqualColumns equal;
    return plan.transform(GRAFT_CASES {
      GRAFT_CASE((named), Project(named, _) | Aggregate(named, _, _)) {
        for (const Expr& column : named) equal.learn_alias(column);
        return {};
      };
      GRAFT_CASE((condition, child), Filter(condition, child), when(deterministic(condition))) {
        const Exprs tests = equal.learn(condition, output_ids(child));
        return tests.empty() ? Plan() : filtered(child, concatenated({condition}, tests));
      };
      GRAFT_CASE((join, type, l, r, on), join = Join(type, l, r, on), when(deterministic(on))) {
        const ColumnSet& left = output_ids(l);
        const ColumnSet& right = output_ids(r);
        if (type == JoinType::full) return {};
        if (!filters_left(type)) return with_tests(join, equal.needed_to_match(on, right, left));
        if (!filters_right(type)) return with_tests(join, equal.needed_to_match(on, left, right));
        return with_tests(join, equal.learn(on, left | right));
      };
    });
  };
}

// InferFromJoinConditions: a condition that must wait for a join gives each input a weaker one.
//   ON (t.a = 1 AND u.b = 2) OR (t.a = 3 AND u.b = 4)   =>   ... AND (t.a = 1 OR t.a = 3) AND ...
// The copy of `10 / t.a > 1` lets the rows on which it fails pass, since the join may drop them.
GRAFT_RULE(InferFromJoinConditions) {
  GRAFT_CASE((join, type, l, r, on), join = Join(type, l, r, on), when(has_weaker_forms(on))) {
    return with_tests(join,
                      concatenated(filters_left(type) ? weakened_for_inputs(on, l) : Exprs(),
                                   filters_right(type) ? weakened_for_inputs(on, r) : Exprs()));
  };
  GRAFT_CASE((condition, join), Filter(condition, join = Join.where()),
             when(has_weaker_forms(condition) && join.facts().passes[0])) {
    const Plan narrowed = filtered(join->left, weakened_for_inputs(condition, join->left));
    return Filter(condition, join.with(Join.left = narrowed));
  };
}

}  // namespace graft::optimizer
