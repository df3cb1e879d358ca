#include "graft/analyzer/resolution/reuse.h"

#include "graft/algebra/plans/renumber.h"
#include "graft/analyzer/resolution/resolver.h"

namespace graft::analyzer {
namespace {

constexpr uint64_t max_copied_nodes = 2'000'000;
// Each operator keeps sets of column ids, so their memory grows with the square of this.
constexpr uint64_t max_copied_operators = 20'000;

uint64_t count_operators(const Tree& tree) {
  uint64_t count = 0;
  const auto visit = [&](const Tree& node) {
    if (!Plan::holds(node)) return has_subquery(node) ? Next::descend : Next::skip_children;
    ++count;
    return Next::descend;
  };
  walk(tree, visit, KindSet::all(), Scope::enter_nested);
  return count;
}

bool is_source_of_chance(const Expr& expr) {
  const auto is_deterministic = [](const Expr& child) { return deterministic(child); };
  return !deterministic(expr) && std::ranges::all_of(expr.children(), is_deterministic);
}

}  // namespace

Expr reusable(const Expr& expr) {
  if (deterministic(expr)) return expr;
  return expr.transform(GRAFT_CASES {
    GRAFT_CASE((value, id), Draw(Draw(value, _), id)) { return Draw(value, id); };
    GRAFT_CASE((value), value = any<Expr>(), when(is_source_of_chance(value))) {
      return Draw(value, context.fresh_id());
    };
  });
}

void count_copy(const Tree& tree, Context& context) {
  auto& resolver = context.get<Resolver>();
  resolver.copied_nodes += tree.size();
  resolver.copied_operators += count_operators(tree);
  if (resolver.copied_nodes > max_copied_nodes ||
      resolver.copied_operators > max_copied_operators) {
    throw Error(
        "QUERY_TOO_COMPLEX",
        fmt::format("Repeating views, WITH queries and values at each use grows the query by "
                    "more than {} operators or {} nodes.",
                    max_copied_operators, max_copied_nodes));
  }
}

Expr copy_of(const Expr& expr, Context& context) {
  count_copy(expr, context);
  if (!deterministic(expr)) {
    for (const auto& draw : collect(expr, Draw)) {
      context.get<Resolver>().repeated_draws.insert(draw->id);
    }
  }
  return has_subquery(expr) ? Expr(with_fresh_ids(expr, context, references(expr))) : expr;
}

Plan copy_of(const Plan& plan, Context& context) {
  count_copy(plan, context);
  return Plan(with_fresh_ids(plan, context, outer_references(plan)));
}

Plan draw_once(std::span<Expr* const> exprs, const Plan& input) {
  Exprs columns;
  absl::flat_hash_map<uint32_t, Expr> drawn;
  const auto take_out = GRAFT_CASES {
    GRAFT_CASE((value, id), Draw(value, id)) {
      if (!context.get<Resolver>().repeated_draws.contains(id)) return value;
      Expr& column = drawn[id];
      if (!column) {
        columns.push_back(new_alias(value, to_string(value, Detail::brief), context));
        column = to_attribute(columns.back());
      }
      return column;
    };
  };
  for (Expr* expr : exprs) {
    if (expr->may_contain(Draw)) *expr = expr->transform(take_out);
  }
  if (columns.empty()) return input;
  columns.insert(columns.begin(), output_of(input).begin(), output_of(input).end());
  return Project(std::move(columns), input);
}

}  // namespace graft::analyzer
