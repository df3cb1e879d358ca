#include "graft/algebra/plans/contracts.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include "graft/algebra/expressions/subquery.h"
#include "graft/algebra/expressions/utilities.h"
#include "graft/algebra/plans/extend.h"
#include "graft/algebra/plans/logical.h"
#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/plan_columns.h"
#include "graft/trees/children.h"
#include "graft/trees/walk.h"

namespace graft {
namespace {

using Problem = std::optional<std::string>;

bool is_plan(const Tree& tree) { return Plan::holds(tree) || Physical::holds(tree); }

// The first problem that `check` finds with a node of a plan or of its subqueries.
Problem find_problem(const Tree& root, absl::FunctionRef<Problem(const Tree&)> check) {
  const KindSet subqueries =
      kind_of(ScalarSubquery).bit | kind_of(Exists).bit | kind_of(InSubquery).bit;
  absl::flat_hash_set<const Node*> seen;
  detail::WorkStack<const Tree*> pending{&root};
  while (!pending.empty()) {
    const Tree& node = *pending.back();
    pending.pop_back();
    if (node.shared() && !seen.insert(node.node()).second) continue;
    if (Problem problem = is_plan(node) ? check(node) : std::nullopt) return problem;
    detail::for_each_child_reversed(node, [&](const Tree& child) {
      if (is_plan(child) || child.kinds().intersects(subqueries)) pending.push_back(&child);
    });
  }
  return std::nullopt;
}

// Checks one node after another against the columns that its children give.
class ColumnCheck {
 public:
  // `unbound` is what the whole plan reads and nothing in it gives.
  explicit ColumnCheck(ColumnSet unbound) : unbound_(std::move(unbound)) {}

  Problem operator()(const Tree& plan) {
    plan_ = &plan;
    forget_inputs();
    plan.for_each_child([&](const Tree& child) {
      if (is_plan(child)) add_inputs(child, false);
    });
    if (plan.is(Extend) || plan.is(ExtendExec)) add_inputs(plan, false);
    for (const FieldInfo& field : plan.kind().tree_fields) {
      if (field.name == "output" || field.name == "mark") continue;
      for (const Tree& child : detail::children_in(plan, field)) {
        if (Expr::holds(child)) check_reads(child);
      }
    }
    if (const auto* join = plan.as(HashJoinExec)) check_join(*join);
    if (const auto* all = plan.as(Union)) check_union(all->output, all->inputs);
    if (const auto* all = plan.as(UnionExec)) check_union(all->output, all->inputs);
    return problem_;
  }

 private:
  struct Input {
    DataType type;
    bool nullable = false;
  };

  // The columns of one child.
  struct Source {
    std::span<const AttributeRef> columns;
    bool padded;
  };

  void forget_inputs() {
    sources_.clear();
    steps_ = searches_ = 0;
    if (!index_.empty()) index_.clear();
  }

  void add_inputs(const Tree& child, bool padded) {
    sources_.push_back({columns_of(child), padded});
  }

  // Most nodes read few columns or have few, and then searching costs less than an index.
  std::optional<Input> find_input(ColumnId id) {
    constexpr size_t most_steps = 2048;
    constexpr size_t most_searches = 8;
    if (steps_ > most_steps && ++searches_ > most_searches) return find_in_index(id);
    for (const auto& [columns, padded] : sources_) {
      for (const AttributeRef& column : columns) {
        ++steps_;
        if (column->id == id) return Input{column->type, column->nullable || padded};
      }
    }
    return std::nullopt;
  }

  std::optional<Input> find_in_index(ColumnId id) {
    if (index_.empty()) {
      for (const auto& [columns, padded] : sources_) {
        for (const AttributeRef& column : columns) {
          index_.try_emplace(column->id, Input{column->type, column->nullable || padded});
        }
      }
    }
    const auto found = index_.find(id);
    return found == index_.end() ? std::nullopt : std::optional(found->second);
  }

  void check_reads(const Tree& expr) {
    if (expr.is(Attribute)) return check_read(AttributeRef(expr));
    const auto visit = [&](const Tree& node) {
      if (node.is(Attribute)) check_read(AttributeRef(node));
      return Next::descend;
    };
    walk(expr, visit, kind_of(Attribute).bit, Scope::enter_nested);
  }

  void check_read(const AttributeRef& column) {
    if (const auto found = find_input(column->id)) {
      check_claim(column, *found);
    } else if (Physical::holds(*plan_) || unbound_.contains(column->id)) {
      report(column, "which its input does not have");
    }
  }

  void check_claim(const AttributeRef& column, Input input) {
    if (column->type != input.type) {
      report(column,
             fmt::format("as {} where it is {}", to_string(column->type), to_string(input.type)));
    } else if (input.nullable && !column->nullable) {
      report(column, "as never NULL where it may be");
    }
  }

  void check_join(const HashJoinExecNode& join) {
    using enum JoinMode;
    const JoinMode mode = join.mode;
    const bool pairs = mode <= single;
    const bool build_only = mode == build_semi || mode == build_anti;
    forget_inputs();
    if (!build_only) add_inputs(join.probe, mode == build_outer || mode == full);
    if (pairs || build_only) {
      add_inputs(join.build, mode == probe_outer || mode == full || mode == single);
    }
    for (const AttributeRef& column : join.output) {
      if (column != join.mark) check_read(column);
    }
  }

  template <class Inputs>
  void check_union(const Attributes& output, const Inputs& inputs) {
    for (const auto& input : inputs) {
      const Attributes& columns = output_of(input);
      for (size_t i = 0; i < output.size(); ++i) {
        if (i >= columns.size()) return report(output[i], "which an input does not have");
        check_claim(output[i], {columns[i]->type, columns[i]->nullable});
      }
    }
  }

  void report(const Expr& column, std::string_view fault) {
    if (problem_) return;
    problem_ = fmt::format("{} reads {}, {}", plan_->kind().name, to_string(column), fault);
  }

  ColumnSet unbound_;
  const Tree* plan_ = nullptr;
  std::vector<Source> sources_;
  size_t steps_ = 0;
  size_t searches_ = 0;  // after the most steps
  absl::flat_hash_map<ColumnId, Input> index_;
  Problem problem_;
};

}  // namespace

Problem stays_resolved(const Tree& /*input*/, const Tree& result) {
  // A subquery is resolved only if its plan is, so the root speaks for all.
  if (!Plan::holds(result) || resolved(Plan(result))) return std::nullopt;
  Tree deepest;
  const auto unresolved = [](const Tree& node) {
    if (Plan::holds(node)) return !resolved(Plan(node));
    return Expr::holds(node) && !resolved(Expr(node));
  };
  walk_up(result, unresolved, [&](const Tree& node) {
    if (!deepest) deepest = node;
  });
  const std::string_view kind = deepest.kind().name;
  if (Plan::holds(deepest)) return fmt::format("a {} is not resolved", kind);
  return fmt::format("the {} {} is not resolved", kind, to_string(deepest));
}

Problem keeps_schema(const Tree& input, const Tree& result) {
  if (!is_plan(input) || !is_plan(result)) return std::nullopt;
  const Attributes& before = columns_of(input);
  const Attributes& after = columns_of(result);
  if (before.size() != after.size()) {
    return fmt::format("the plan had {} columns, and now has {}", before.size(), after.size());
  }
  for (size_t i = 0; i < before.size(); ++i) {
    if (before[i]->name == after[i]->name && before[i]->type == after[i]->type) continue;
    return fmt::format("column {} was {} {}, and is now {} {}", i + 1, before[i]->name,
                       to_string(before[i]->type), after[i]->name, to_string(after[i]->type));
  }
  return std::nullopt;
}

Problem no_dangling_columns(const Tree& /*input*/, const Tree& result) {
  ColumnCheck check(Plan::holds(result) ? outer_references(Plan(result)) : ColumnSet());
  return find_problem(result, [&](const Tree& plan) { return check(plan); });
}

}  // namespace graft
