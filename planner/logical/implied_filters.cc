// Filters that follow from a plan's conditions, and that can run earlier than those.

#include <iterator>
#include <memory>
#include <ranges>

#include "graft/planner/logical/building.h"
#include "graft/planner/logical/comparisons.h"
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

// The column that an operand is, perhaps as a wider integer.
Expr compared_column(const Expr& operand) {
  const auto* cast = operand.as(Cast);
  const bool widens = cast && !can_fail(operand) && is_plain_integer(cast->type) &&
                      is_plain_integer(type_of(cast->child));
  const Expr& column = widens ? cast->child : operand;
  return column.is(Attribute) ? column : Expr();
}

bool compares_columns(const Expr& comparison) {
  const auto& [left, right] = *comparison.as(Comparison);
  return compared_column(left) && compared_column(right);
}

// `test` of another column, which has the same type or is an integer too. Absent if a literal does
// not fit.
Expr retargeted(const Expr& test, const AttributeRef& column) {
  const DataType type = column->type;
  bool fits = true;
  const Expr result = test.transform(GRAFT_CASES {
    GRAFT_CASE((), Attribute.where()) { return as_nullable(column); };
    GRAFT_CASE((value), Literal(value), when(value.type() != type)) {
      const Expr literal = value.is_null() ? Expr() : integer_literal(value.wide(), type);
      fits &= static_cast<bool>(literal);
      return literal;
    };
  });
  return fits ? result : Expr();
}

// What `x <relation> y` and a test of y say, as a test of y's column to be put to x.
Expr carried_over(const Expr& relation, const Expr& test) {
  if (relation.is(EqualTo)) return test;
  const bool chains = asks_less(relation) ? asks_less(test) : asks_more(test);
  if (!chains && !test.is(EqualTo)) return {};
  if (test.is(LessThan) || test.is(GreaterThan)) return test;
  const auto& [column, literal] = *test.as(Comparison);
  return Ref<ComparisonKind>(relation).with(Comparison.left = column, Comparison.right = literal);
}

// Classes of equal columns, learned from the leaves of a plan upwards. An outer join pads all the
// members of a class or none, so whenever one is not NULL, all are equal and pass its tests.
class EqualColumns {
 public:
  // Whether `a < b AND b < 5` gives `a < 5`. That saves nothing among the columns of one row.
  enum class Bounds : uint8_t { stay, carry_over };

  // Takes in a condition that all rows meet from here on. Returns what is newly known of `visible`.
  Exprs learn(const Expr& condition, const ColumnSet& visible, Bounds bounds) {
    Exprs implied;
    Exprs relations;
    for (const Expr& part : conjuncts(condition)) {
      if (tested_column(part)) {
        learn_test(part, implied);
      } else if (const auto* equal = part.as(EqualTo); equal && on_columns(*equal)) {
        merge(equal->left, equal->right, implied);
      } else if (asks_order(part) && compares_columns(part)) {
        relations.insert(relations.end(), {part, mirrored(part)});
      }
    }
    for (const Expr& relation : relations) {
      for (const Expr& test : tests_of_left(relation, bounds)) {
        if (learn_test(test, implied)) implied.push_back(test);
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

  // A column of a union passes the tests that it does in every input, and has one of their values.
  void learn_union(const UnionNode& all) {
    for (size_t i = 0; i < all.output.size() && !all.inputs.empty(); ++i) {
      Exprs common;
      Exprs values;
      bool is_listed = true;
      for (const Plan& input : all.inputs) {
        const auto found = classes_.find(output_of(input)[i]->id);
        Exprs tests = found == classes_.end() ? Exprs() : found->second->tests;
        for (Expr& test : tests) test = applied(test, all.output[i]);
        const auto list =
            std::ranges::find_if(tests, [](auto& e) { return e.is(EqualTo) || e.is(In); });
        is_listed &= list != tests.end() && values.size() + list->size() <= most_values;
        if (is_listed)
          std::ranges::copy(list->children() | std::views::drop(1), std::back_inserter(values));
        const auto is_here = [&](const Expr& test) { return std::ranges::count(tests, test) > 0; };
        common = &input == all.inputs.data() ? tests : only(std::move(common), is_here);
        if (common.empty() && !is_listed) break;
      }
      if (is_listed) common.push_back(In(all.output[i], without_repeats(values)));
      for (const Expr& test : common) add_test(*class_of(all.output[i]), test);
    }
  }

  // What the rows of `side` must meet to match under a condition that other rows need not meet.
  Exprs needed_to_match(const Expr& condition, const ColumnSet& side, const ColumnSet& other) {
    Exprs implied;
    for (const Expr& part : conjuncts(condition)) {
      if (!asks_order(part) || !compares_columns(part)) continue;
      const Expr relation = reads_only(part.as(Comparison)->left, side) ? part : mirrored(part);
      const auto& [own, others] = *relation.as(Comparison);
      if (!reads_only(own, side) || !reads_only(others, other)) continue;
      implied = concatenated(std::move(implied), tests_of_left(relation, Bounds::carry_over));
    }
    return implied;
  }

 private:
  // More tests of one column seldom drop more rows, and each is copied to every member.
  static constexpr size_t most_tests = 8;
  static constexpr size_t most_values = 64;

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

  // Whether it is news. What it says of the column's equals is added to `implied`.
  bool learn_test(const Expr& test, Exprs& implied) {
    const Expr column = tested_column(test);
    Class& equal = *class_of(column);
    if (!add_test(equal, test)) return false;
    for (const Expr& member : equal.members) {
      if (id_of(member) != id_of(column)) implied.push_back(applied(test, member));
    }
    return true;
  }

  // What a comparison of two columns newly says of the left one, given the tests of the right.
  Exprs tests_of_left(const Expr& relation, Bounds bounds) {
    const Expr left = compared_column(relation.as(Comparison)->left);
    const auto known = classes_.find(id_of(compared_column(relation.as(Comparison)->right)));
    if (known == classes_.end()) return {};
    const std::shared_ptr<Class> source = known->second;
    Exprs tests;
    for (const Expr& given : source->tests) {
      if (bounds == Bounds::stay && !relation.is(EqualTo) && !given.is(EqualTo)) continue;
      const Expr carried = carried_over(relation, given);
      const Expr test = carried ? retargeted(carried, AttributeRef(left)) : Expr();
      if (test && !has_test(*class_of(left), test)) tests.push_back(test);
    }
    return tests;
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

// InferFromEqualities: what is known of a column is known of those that equal it, and its bounds
// carry over an inequality.
//   FROM t JOIN u ON t.a = u.b WHERE t.a < 5   =>   ... WHERE t.a < 5 AND u.b < 5
// A test of the padded side of an outer join says nothing of the other.
GRAFT_RULE(InferFromEqualities, .order = Order::root_only) {
  GRAFT_CASE((plan), plan = any<Plan>(),
             when(plan.may_contain(EqualTo) || plan.may_contain(Join))) {
    EqualColumns equal;
    return plan.transform(GRAFT_CASES {
      GRAFT_CASE((named), Project(named, _) | Aggregate(named, _, _)) {
        for (const Expr& column : named) equal.learn_alias(column);
        return {};
      };
      GRAFT_CASE((condition, child), Filter(condition, child), when(deterministic(condition))) {
        const Exprs tests = equal.learn(condition, output_ids(child), EqualColumns::Bounds::stay);
        return tests.empty() ? Plan() : filtered(child, concatenated({condition}, tests));
      };
      GRAFT_CASE((join, type, l, r, on), join = Join(type, l, r, on), when(deterministic(on))) {
        const ColumnSet& left = output_ids(l);
        const ColumnSet& right = output_ids(r);
        if (type == JoinType::full) return {};
        if (!filters_left(type)) return with_tests(join, equal.needed_to_match(on, right, left));
        if (!filters_right(type)) return with_tests(join, equal.needed_to_match(on, left, right));
        return with_tests(join, equal.learn(on, left | right, EqualColumns::Bounds::carry_over));
      };
      GRAFT_CASE((join, l, r, on), join = MarkJoin(l, r, on, _, _), when(deterministic(on))) {
        const Exprs tests = equal.needed_to_match(on, output_ids(r), output_ids(l));
        return tests.empty() ? Plan() : join.with(MarkJoin.right = filtered(r, tests));
      };
      GRAFT_CASE((all), all = Union.where()) {
        equal.learn_union(*all);
        return {};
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
