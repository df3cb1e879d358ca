#include "graft/algebra/plans/equivalence.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "graft/algebra/algebra.h"
#include "graft/algebra/plans/hints.h"

namespace graft {
namespace canonical_form {

// A whole run of ANDs or of ORs, so that it is sorted once and not at each link.
GRAFT_NODE(Chain, Expr, (bool, all), (Exprs, operands));
GRAFT_BEHAVIOUR(Chain) { facts.type = TypeId::boolean; }

}  // namespace canonical_form

namespace {

using canonical_form::Chain;

bool is_movable(const Expr& expr) { return deterministic(expr) && !can_fail(expr); }

bool should_swap(const Expr& a, const Expr& b) {
  return is_movable(a) && is_movable(b) && b.hash() < a.hash();
}

// Sorts each run of movable operands, and drops its repeats.
Exprs in_order(Exprs operands) {
  for (auto run = operands.begin(); run != operands.end();) {
    const auto end = std::find_if_not(run, operands.end(), is_movable);
    std::ranges::sort(run, end, {}, &Tree::hash);
    run = std::find_if(end, operands.end(), is_movable);
  }
  const auto repeats = std::ranges::unique(
      operands, [](const Expr& a, const Expr& b) { return a == b && is_movable(a); });
  operands.erase(repeats.begin(), repeats.end());
  return operands;
}

// The new number of each column that a tree defines. It goes by where a column is defined, and not
// by where it is read, since that changes with the order of operands.
class Numbering {
 public:
  Numbering(const Tree& tree, const ColumnSet& kept) : last_(kept.empty() ? 0 : kept.ids().back()) {
    std::vector<Tree> roots{tree};
    for (size_t i = 0; i < roots.size(); ++i) {
      const Tree root = roots[i];
      if (Expr::holds(root)) {
        add_subqueries(root, roots);
        continue;
      }
      const auto enter = [&](const Tree& node) {
        if (Expr::holds(node)) roots.push_back(node);
        return Plan::holds(node);
      };
      walk_up(root, enter, [&](const Tree& node) { number(Plan(node)); });
    }
  }

  ColumnId operator()(ColumnId id) const {
    const auto found = numbers_.find(id);
    return found == numbers_.end() ? id : found->second;
  }

 private:
  static void add_subqueries(const Tree& expr, std::vector<Tree>& roots) {
    if (!has_subquery(expr)) return;
    const auto visit = [&](const Tree& node) {
      if (!Plan::holds(node)) return Next::descend;
      roots.push_back(node);
      return Next::skip_children;
    };
    walk(expr, visit, KindSet::all(), Scope::enter_nested);
  }

  void number(const Plan& plan) {
    const auto define = [&](ColumnId id) {
      if (!outer_references(plan).contains(id) && numbers_.emplace(id, last_ + 1).second) ++last_;
    };
    const bool may_rename = plan.is(Project) || plan.is(Aggregate);
    for (const Expr& expr : plan.children<Expr>()) {
      const auto* alias = expr.as(Alias);
      if (!alias) continue;
      const auto* column = alias->child.as(Attribute);
      if (may_rename && column && output_ids(plan.children()[0]).contains(column->id)) {
        numbers_.emplace(alias->id, (*this)(column->id));
      } else {
        define(alias->id);
      }
    }
    for (const AttributeRef& column : output_of(plan)) define(column->id);
  }

  ColumnId last_;
  absl::flat_hash_map<ColumnId, ColumnId> numbers_;
};

Tree canonical_tree(const Tree& tree, const ColumnSet& kept) {
  const Numbering number(tree, kept);
  const auto gather = GRAFT_CASES {
    GRAFT_CASE((all), all = And(_, _)) { return Chain(true, conjuncts(all)); };
    GRAFT_CASE((some), some = Or(_, _)) { return Chain(false, disjuncts(some)); };
  };
  const auto normalize = GRAFT_CASES {
    GRAFT_CASE((id, type), Attribute(id, _, type, _)) {
      return Attribute(number(id), "", type, true);
    };
    GRAFT_CASE((child, id), Alias(child, _, id)) {
      const auto* column = child.as(Attribute);
      return column && column->id == number(id) ? child : Expr(Alias(child, "", number(id)));
    };
    GRAFT_CASE((all, operands), Chain(all, operands)) {
      return all ? conjunction(in_order(operands)) : disjunction(in_order(operands));
    };
    GRAFT_CASE((value, candidates), In(value, candidates)) {
      return In(value, in_order(candidates));
    };
    GRAFT_CASE((a, b), Add(a, b), when(should_swap(a, b))) { return Add(b, a); };
    GRAFT_CASE((a, b), Multiply(a, b), when(should_swap(a, b))) { return Multiply(b, a); };
    GRAFT_CASE((test, a, b),
               test = EqualTo(a, b) | EqualNullSafe(a, b) | LessThan(a, b) | LessThanOrEqual(a, b) |
                      GreaterThan(a, b) | GreaterThanOrEqual(a, b),
               when(should_swap(a, b))) {
      return mirrored(test);
    };
    GRAFT_CASE((child), Hinted(_, _, child)) { return child; };
    GRAFT_CASE((table, ordinals, output), Scan(table, ordinals, output)) {
      return Scan(RelationRef{"", table.relation}, ordinals, output);
    };
    GRAFT_CASE((columns, child), Project(columns, child),
               when(columns == to_exprs(output_of(child)))) {
      return child;
    };
  };
  const Tree gathered = transform(tree, gather, Order::top_down, Scope::enter_nested);
  return transform(gathered, normalize, Order::bottom_up, Scope::enter_nested);
}

}  // namespace

Expr canonical(const Expr& expr) { return Expr(canonical_tree(expr, references(expr))); }
Plan canonical(const Plan& plan) { return Plan(canonical_tree(plan, outer_references(plan))); }

bool same_value(const Expr& a, const Expr& b) {
  return deterministic(a) && deterministic(b) && canonical(a) == canonical(b);
}

bool same_result(const Plan& a, const Plan& b) {
  return deterministic(a) && deterministic(b) &&
         std::ranges::equal(output_of(a), output_of(b), {}, type_of, type_of) &&
         canonical(a) == canonical(b);
}

}  // namespace graft
