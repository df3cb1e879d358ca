#include "graft/planner/cost/estimator.h"

#include "graft/algebra/interfaces/cost_model.h"
#include "graft/planner/cost/columns.h"
#include "graft/planner/cost/selectivity.h"

namespace graft::planner {
namespace {

// With so many, a sample is off by less than any formula.
constexpr double many_hits = 20;

// For a node that no rule knows: the rows that it declares, and the columns that it hands on.
Estimate estimate_by_facts(const Plan& plan, Estimator& estimator) {
  Estimate result;
  std::vector<double> child_rows;
  for (const Plan& child : plan.children()) {
    const Estimate& input = estimator.of(child);
    child_rows.push_back(input.rows);
    for (auto [id, column] : input.columns) {
      column.avoidable_cost = 0;
      if (output_ids(plan).contains(id)) result.columns.emplace(id, column);
    }
  }
  result.rows = plan.facts().estimate_rows(child_rows);
  return result;
}

}  // namespace

const Estimate& CachingEstimator::of(const Plan& plan) {
  if (const auto found = known_.find(plan.node()); found != known_.end()) {
    return found->second.estimate;
  }
  const auto is_new = [&](const Tree& node) {
    return Plan::holds(node) && !known_.contains(node.node());
  };
  walk_up(plan, is_new, [&](const Tree& node) {
    known_.emplace(node.node(), Known{Plan(node), derive(Plan(node))});
  });
  return known_.at(plan.node()).estimate;
}

Estimate CachingEstimator::derive(const Plan& plan) {
  auto offered = phase_.first<std::optional<Estimate>>(plan, context_);
  Estimate result = offered ? *std::move(offered) : estimate_by_facts(plan, *this);
  if (const auto* chosen = context_.find<const CardinalityEstimator>()) {
    result = chosen->estimate_node(plan, std::move(result), context_);
  }
  const auto limit = plan.facts().max_rows;
  result.rows = std::min(limit ? static_cast<double>(*limit) : most_rows, result.rows);
  result.rows = std::max(1.0, result.rows);
  for (auto& [id, column] : result.columns) {
    column.distinct = std::clamp(column.distinct, 1.0, result.rows);
  }
  return result;
}

double CachingEstimator::selectivity(const Exprs& conjuncts, const Plan& input) {
  const auto* scan = input.as(Scan);
  Exprs sampled;
  Exprs others;
  Sampler::Outcome together;
  together.kept.set();
  for (const Expr& conjunct : conjuncts) {
    const auto* outcome = scan ? sampler_.run(conjunct, *scan, context_) : nullptr;
    (outcome ? sampled : others).push_back(conjunct);
    if (!outcome) continue;
    together.rows = outcome->rows;
    together.kept &= outcome->kept;
  }

  const Estimate& before = of(input);
  const double share = Restriction(others, before).share();
  if (sampled.empty()) return share;
  const auto rows = static_cast<double>(together.rows);
  const auto hits = static_cast<double>(together.kept.count());
  if (hits >= many_hits || (hits > 0 && rows >= before.rows)) return share * hits / rows;
  const double expected = Restriction(sampled, before).share();
  if (hits == 0) return share * std::min(expected, 1 / rows);
  return share * believed_share(hits, rows, expected);
}

void CachingEstimator::note_choice(const Physical& chosen, const Plan& plan) {
  choices_.try_emplace(chosen.node(), Choice{chosen, plan});
}

const Estimate* CachingEstimator::of_chosen(const Physical& chosen) {
  const auto found = choices_.find(chosen.node());
  return found == choices_.end() ? nullptr : &of(found->second.plan);
}

}  // namespace graft::planner
