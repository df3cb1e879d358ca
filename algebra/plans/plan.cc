#include "graft/algebra/plans/plan.h"

#include <numeric>

#include "graft/algebra/expressions/utilities.h"
#include "graft/algebra/plans/dependencies.h"

namespace graft {
namespace {

double sum_of(std::span<const double> child_rows) {
  return std::accumulate(child_rows.begin(), child_rows.end(), 0.0);
}

}  // namespace

PlanFacts::PlanFacts(const Plan& plan, Behaviour<PlanFacts> behaviour) : estimate_rows(sum_of) {
  ColumnSet inputs;
  ColumnSet lateral;
  for (const FieldInfo& field : plan.kind().tree_fields) {
    const bool defines = field.name == "output";
    for (const Tree& child : field.type->trees(plan.field(field))) {
      if (Plan::holds(child)) {
        const auto& facts = static_cast<const PlanFacts&>(child.untyped_facts());
        resolved &= facts.resolved;
        deterministic &= facts.deterministic;
        output.insert(output.end(), facts.output.begin(), facts.output.end());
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
  output_ids = ColumnSet(output);
  if (!inputs.includes(needs)) outer |= needs - inputs;
}

PlanFacts::~PlanFacts() { delete known_dependencies.load(std::memory_order_relaxed); }

}  // namespace graft
