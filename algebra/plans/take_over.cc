#include "graft/algebra/plans/take_over.h"

#include <fmt/ranges.h>

#include <ranges>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/source.h"

namespace graft {
namespace {

// Every node of a query may be offered, so without a limit planning would take quadratic time.
constexpr size_t most_nodes = 100;

bool is_small(const Plan& plan) {
  size_t nodes = 0;
  return walk(plan, [&](const Tree& node) {
    if (!Plan::holds(node)) return Next::skip_children;
    return ++nodes > most_nodes ? Next::stop : Next::descend;
  });
}

const Tree* first_child(const Tree& plan) {
  for (const FieldInfo& field : plan.kind().tree_fields) {
    const auto trees = field.type->trees(plan.field(field));
    if (!trees.empty() && Plan::holds(trees.front())) return trees.data();
  }
  return nullptr;
}

bool keeps_order(const Plan& plan) { return plan.is(Project) || plan.is(Filter) || plan.is(Limit); }

std::string types_of(const Schema& columns) {
  const auto name = [](const Field& field) { return to_string(field.type); };
  return fmt::format("({})", fmt::join(columns | std::views::transform(name), ", "));
}

}  // namespace

GRAFT_BEHAVIOUR(TakeOverExec) {
  facts.output = output_of(node->plan);
  Plan below = node->plan;
  while (keeps_order(below)) below = below.children()[0];
  const auto* sort = below.as(Sort);
  if (!sort) return;
  for (const Expr& order : sort->order) {
    if (!output_ids(node->plan).includes(references(order))) break;
    facts.ordering.push_back(order);
  }
}

GRAFT_SHOW(TakeOverExec) {
  out << "TakeOverExec ";
  if (const ScanNode* scan = first_scan(node->plan)) out << scan->relation.name << ' ';
  out << '[' << output_of(node->plan) << "], ";
  node->description.empty() ? out << node->plan : out << node->description;
}

const ScanNode* first_scan(const Plan& plan) {
  const Tree* node = &plan;
  for (size_t depth = 0; node && depth < most_nodes; ++depth, node = first_child(*node)) {
    if (const auto* scan = node->as(Scan)) return scan;
  }
  return nullptr;
}

std::shared_ptr<const Relation> offer_to_source(const Plan& plan, Context& context) {
  const ScanNode* scan = first_scan(plan);
  if (!scan || !scan->relation->takes_over() || !is_small(plan)) return nullptr;
  auto taken = scan->relation->take_over(plan, context);
  if (!taken) return nullptr;
  const Schema wanted = to_schema(output_of(plan));
  if (!std::ranges::equal(taken->schema(), wanted, {}, &Field::type, &Field::type)) {
    throw Error("INVALID_SOURCE_DATA",
                fmt::format("{} took over a part of the query that gives {}, but gives {}.",
                            scan->relation.name, types_of(wanted), types_of(taken->schema())));
  }
  return taken;
}

}  // namespace graft
