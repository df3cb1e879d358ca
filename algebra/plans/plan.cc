#include "graft/algebra/plans/plan.h"

#include <numeric>

#include "graft/algebra/expressions/utilities.h"
#include "graft/algebra/plans/dependencies.h"
#include "graft/algebra/plans/logical.h"
#include "graft/trees/children.h"

namespace graft {
namespace {

double sum_of(std::span<const double> child_rows) {
  return std::accumulate(child_rows.begin(), child_rows.end(), 0.0);
}

// These have no use for the default output, which may be long.
bool lists_own_columns(const Plan& plan) { return plan.is(Project) || plan.is(Aggregate); }

size_t input_width(const Plan& plan) {
  size_t width = 0;
  detail::for_each_child_reversed(plan, [&](const Tree& child) {
    if (Plan::holds(child))
      width += static_cast<const PlanFacts&>(child.untyped_facts()).output.size();
  });
  return width;
}

}  // namespace

PlanFacts::PlanFacts(const Plan& plan, Behaviour<PlanFacts> behaviour) : estimate_rows(sum_of) {
  const size_t width = lists_own_columns(plan) ? 0 : input_width(plan);
  output.reserve(width);
  ColumnSet inputs;
  ColumnSet lateral;
  for (const FieldInfo& field : plan.kind().tree_fields) {
    const bool defines = field.name == "output";
    for (const Tree& child : detail::children_in(plan, field)) {
      if (Plan::holds(child)) {
        const auto& facts = static_cast<const PlanFacts&>(child.untyped_facts());
        resolved &= facts.resolved;
        deterministic &= facts.deterministic;
        if (width > 0) output.insert(output.end(), facts.output.begin(), facts.output.end());
        passes.emplace_back();
        if (!facts.outer.empty()) {
          lateral |= facts.outer & inputs;
          outer |= facts.outer - inputs;
        }
        inputs |= facts.output_ids;
      } else if (!defines && Expr::holds(child)) {
        const Expr expr(child);
        resolved &= graft::resolved(expr);
        deterministic &= graft::deterministic(expr);
        if (const auto* attribute = expr.as(Attribute)) {
          needs.insert(attribute->id);
        } else {
          needs |= references(expr);
        }
      }
    }
  }
  if (resolved) behaviour(*this);
  needs |= lateral;
  // These give their inputs' columns, all of them or else fewer.
  const bool passes_all = (plan.is(Join) || plan.is(Filter)) && output.size() == width;
  output_ids = passes_all ? inputs : ColumnSet(output);
  if (!inputs.includes(needs)) outer |= needs - inputs;
}

PlanFacts::~PlanFacts() { delete known_dependencies.load(std::memory_order_relaxed); }

}  // namespace graft
