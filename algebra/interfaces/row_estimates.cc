#include "graft/algebra/interfaces/row_estimates.h"

#include <map>

#include "graft/trees/diff.h"

namespace graft {
namespace {

using Guesses = std::vector<std::optional<double>>;

// Such nodes come and go after the choice, and have their child's rows but for the join filters.
bool follows_child(const Tree& node) { return node.is(ProjectExec) || node.is(JoinFilterExec); }

// The other nodes, in outline order.
struct Skeleton {
  explicit Skeleton(std::span<const OutlineLine> plan) {
    for (size_t i = 0; i < plan.size(); ++i) {
      if (follows_child(plan[i].node)) continue;
      lines.push_back(i);
      kinds.push_back(plan[i].node.kind().name);
    }
  }
  std::vector<size_t> lines;
  std::vector<std::string_view> kinds;
};

Guesses at_choice(const RowEstimates& estimates, std::span<const OutlineLine> chosen) {
  Guesses guesses;
  for (const OutlineLine& line : chosen) {
    if (const auto known = estimates.rows.find(line.node); known != estimates.rows.end()) {
      guesses.emplace_back(known->second);
    } else {
      const bool inherits = line.parent && chosen[*line.parent].node.is(ProjectExec);
      guesses.push_back(inherits ? guesses[*line.parent] : std::nullopt);
    }
  }
  return guesses;
}

// A join filter thins out the rows from where it stands up to its join.
void apply_filters(const RowEstimates& estimates, std::span<const OutlineLine> plan,
                   Guesses& guesses) {
  std::vector<std::map<RowEstimates::JoinKey, double>> below(plan.size());
  for (size_t i = plan.size(); i-- > 0;) {
    auto& active = below[i];
    if (const auto* filter = plan[i].node.as(JoinFilterExec)) {
      const auto share = estimates.filters.find({filter->join, filter->key});
      if (share != estimates.filters.end()) active.insert(*share);
    } else if (const auto* join = plan[i].node.as(HashJoinExec)) {
      std::erase_if(active, [&](const auto& filter) { return filter.first.first == join->id; });
    }
    for (const auto& [key, share] : active) {
      if (guesses[i]) guesses[i] = std::max(1.0, *guesses[i] * share);
    }
    if (plan[i].parent) below[*plan[i].parent].merge(active);
  }
}

}  // namespace

Guesses RowEstimates::of(std::span<const OutlineLine> plan) const {
  Guesses guesses(plan.size());
  if (!chosen) return guesses;
  const auto chosen_lines = outline_lines(chosen);
  const Guesses known = at_choice(*this, chosen_lines);
  const Skeleton before(chosen_lines);
  const Skeleton after(plan);

  std::optional<size_t> replaced;  // a node that takes another's place takes its estimate
  for (const auto& [was, is] : align(before.kinds, after.kinds)) {
    if (!is) {
      if (!replaced) replaced = was;
      continue;
    }
    const auto source = was ? was : replaced;
    if (source) guesses[after.lines[*is]] = known[before.lines[*source]];
    replaced.reset();
  }
  for (size_t i = plan.size(); i-- > 0;) {
    if (follows_child(plan[i].node)) guesses[i] = guesses[i + 1];
  }
  apply_filters(*this, plan, guesses);
  return guesses;
}

}  // namespace graft
