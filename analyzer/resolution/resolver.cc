#include "graft/analyzer/resolution/resolver.h"

#include <optional>

#include "graft/algebra/data/stack_room.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/user_types/behaviour.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/resolution/columns.h"
#include "graft/analyzer/resolution/fragments.h"
#include "graft/analyzer/resolution/lambdas.h"
#include "graft/analyzer/resolution/relations.h"
#include "graft/analyzer/rules.h"
#include "graft/analyzer/user_types/user_types.h"
#include "graft/rules/registry.h"

namespace graft::analyzer {
namespace {

// The built-in rules take a handful of steps at one node.
constexpr int max_steps = 100;
// Of views and WITH queries, which get past the parser's limit.
constexpr int max_depth = 10'000;
// Of subqueries in expressions, LATERAL and lambdas. Later phases take C++ stack for each.
constexpr int max_scope_depth = 250;

[[noreturn]] void explain_failure(const Tree& node, Context& context) {
  auto error = context.get<Resolver>().phase->first<std::optional<Error>>(node, context);
  if (!error && Expr::holds(node) && !Expr(node).children().empty()) {
    error = Error(
        "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
        fmt::format("{} does not take {}.", node.kind().name, listed_types(Expr(node).children())));
  }
  if (!error) error = internal_error(fmt::format("No rule resolves this {}.", node.kind().name));
  error->locate(node.origin());
  throw *std::move(error);
}

// A column that a node passes on keeps its name and its table.
Names names_of(const Attributes& output, const Names& inputs) {
  absl::flat_hash_map<ColumnId, const NamedColumn*> passed;
  for (const NamedColumn& input : inputs.columns()) passed[input.value.as(Attribute)->id] = &input;
  Names names;
  for (const AttributeRef& column : output) {
    const auto input = passed.find(column->id);
    names.add(input == passed.end()
                  ? NamedColumn{column->name, column}
                  : NamedColumn{input->second->name, column, input->second->table});
  }
  return names;
}

// A node that no rule asks for, a plugin's for one, has its children's columns in scope. An alias
// in one of its fields defines a new column.
[[gnu::noinline]] Plan resolve_any_operator(const Plan& plan, Context& context) {
  Names inputs;
  ColumnSet ids;
  const Plan bare = plan.map_children([&](const Plan& child) {
    if (!child.is(Named)) explain_failure(child, context);
    const NamedPlan input = without_hidden(NamedPlan(child), context);
    for (const NamedColumn& column : input->names->columns()) inputs.add(column);
    ids |= output_ids(input->plan);
    return input->plan;
  });
  const NameScope scope{Clause::other, inputs, ids};
  const auto resolve_field = [&](const Expr& expr) {
    const auto* alias = expr.as(UnresolvedAlias);
    if (!alias) return resolve(expr, scope, context);
    return new_alias(resolve(alias->child, scope, context), alias->name, context).at(expr.origin());
  };
  const Plan result = checked(bare.map_children<Expr>(resolve_field), context);
  return named(names_of(output_of(result), inputs), result);
}

// What the walk needs to know of each tree type.

// The rule for its join resolves a Lateral.
bool is_finished(const Plan& plan) { return plan.is(Named) || plan.is(Lateral); }
bool is_finished(const Expr& expr) { return resolved(expr); }

bool resolves_own_children(const Plan& plan) { return scopes_own_children(plan); }
bool resolves_own_children(const Expr& expr) {
  return involves_lambda(expr) || has_unexpanded_arguments(expr);
}

Plan without_rule(const Plan& plan, Context& context) {
  return resolve_any_operator(plan, context);
}
Expr without_rule(const Expr& expr, Context& context) { explain_failure(expr, context); }

template <class T>
T rewrite(const T& node, int steps, const Phase& phase, Context& context) {
  if (steps > max_steps) {
    throw Error("MAX_ITERATIONS_REACHED",
                fmt::format("The analysis rules keep rewriting this {}.", node.kind().name),
                node.origin());
  }
  T result = phase.first<T>(node, context);
  return result ? result : without_rule(node, context);
}

// Finishes a node's children, then asks the rules about the node, and starts again on what they
// give until that is finished. A subtree that comes up twice is resolved twice, with fresh ids.
template <class T>
T resolve_bottom_up(const T& root, Context& context) {
  struct Task {
    T node;
    int steps = 0;
    std::optional<size_t> children_at{};  // in `finished`, once they are under way
  };
  const Phase& phase = *context.get<Resolver>().phase;
  std::vector<Task> tasks{{root}};
  std::vector<T> finished;
  while (!tasks.empty()) {
    Task task = std::move(tasks.back());
    tasks.pop_back();
    if (task.children_at) {
      size_t next = *task.children_at;
      task.node = task.node.map_children([&](const T&) { return std::move(finished[next++]); });
      finished.resize(*task.children_at);
    }
    if (is_finished(task.node)) {
      finished.push_back(std::move(task.node));
    } else if (task.children_at || resolves_own_children(task.node)) {
      tasks.push_back({rewrite(task.node, task.steps, phase, context), task.steps + 1});
    } else {
      tasks.push_back({task.node, task.steps, finished.size()});
      const auto first_child = static_cast<ptrdiff_t>(tasks.size());
      task.node.for_each_child([&](const Tree& child) {
        if (T::holds(child)) tasks.push_back({T(child), task.steps});
      });
      std::reverse(tasks.begin() + first_child, tasks.end());
    }
  }
  return std::move(finished.back());
}

}  // namespace

NameScope scope_of(Clause clause, const NamedPlan& input) {
  return {clause, *input->names, output_ids(input->plan)};
}

EnterScope::EnterScope(const NameScope& scope, Context& context)
    : resolver_(context.get<Resolver>()) {
  if (resolver_.scope_depth == max_scope_depth) {
    throw Error("QUERY_TOO_COMPLEX",
                fmt::format("Lambdas, and subqueries in expressions or after LATERAL, are nested "
                            "more than {} levels deep.",
                            max_scope_depth));
  }
  resolver_.scopes.push_back(&scope);
  ++resolver_.scope_depth;
}

EnterScope::~EnterScope() {
  resolver_.scopes.pop_back();
  --resolver_.scope_depth;
}

NamedPlan resolve(const Plan& plan, Context& context) {
  int& depth = context.get<Resolver>().depth;
  const Override inside(depth, depth + 1);
  if (depth > max_depth) {
    throw Error(
        "QUERY_TOO_COMPLEX",
        fmt::format("Views and WITH queries are nested more than {} levels deep.", max_depth));
  }
  const Plan result = with_stack_room([&] { return resolve_bottom_up(plan, context); });
  if (!result.is(Named)) explain_failure(result, context);
  return NamedPlan(result);
}

Expr resolve(const Expr& expr, const NameScope& scope, Context& context) {
  if (expr.is(Literal)) return expr;
  const EnterScope entered(scope, context);
  return with_stack_room([&] { return resolve_bottom_up(expr, context); });
}

Expr resolve_condition(const Expr& condition, const NameScope& scope, Context& context) {
  const Expr result = resolve(condition, scope, context);
  return type_of(result).is(TypeId::null) ? cast_to(result, TypeId::boolean) : result;
}

Expr resolve_alone(const Expr& expr, Context& context) {
  return resolve(expr, {Clause::other, Names(), ColumnSet()}, context);
}

Plan resolve_query(const Plan& plan, Context& context) {
  return without_hidden(resolve(plan, context), context)->plan;
}

Plan checked(Plan plan, Context& context) {
  if (!resolved(plan)) explain_failure(plan, context);
  return plan;
}

// ResolveBottomUp: resolves a query from its leaves up, with the rules of the on-demand batches.
GRAFT_RULE(ResolveBottomUp, .order = Order::root_only, .mandatory = true) {
  GRAFT_CASE((plan), plan = any<Plan>()) {
    Resolver resolver{context.get<const Registry>().require_phase(phases::analysis)};
    Context inner(&context);
    inner.provide(resolver);
    const auto* evaluator = context.find<const Evaluator>();
    const KeyedEvaluator keyed(evaluator);
    if (evaluator && any_user_types()) inner.provide<const Evaluator>(keyed);
    // A rule that analyzes a query of its own meanwhile must not take the step's place.
    auto* step = context.find<Resolver>() ? nullptr : context.find<Fragment>();
    if (!step) return resolve_query(plan, inner);
    *step = to_fragment(resolve(plan, inner));
    return step->plan;
  };
}

}  // namespace graft::analyzer
