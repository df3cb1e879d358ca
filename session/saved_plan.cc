#include "graft/session/saved_plan.h"

#include <absl/strings/strip.h>

#include <utility>

#include "graft/algebra/plans/contracts.h"
#include "graft/algebra/plans/renumber.h"
#include "graft/session/cache/caching.h"
#include "graft/session/state.h"
#include "graft/session/without_keys.h"
#include "graft/trees/json.h"

namespace graft {
namespace {

// Counted at each use: a short file could otherwise stand for a tree of any size.
constexpr uint32_t max_nodes = 50'000'000;

[[noreturn]] void refuse(std::string_view problem) {
  throw Error("INVALID_PLAN", fmt::format("Cannot load the plan: {}.", problem));
}

// Two calls of rand() are equal, and yet not one.
bool may_merge(const Tree& node) {
  return Expr::holds(node) && resolved(Expr(node)) && deterministic(Expr(node));
}

Stage stage_of(const LoadedTree& loaded) {
  for (const Stage stage : {Stage::parsed, Stage::analyzed, Stage::optimized, Stage::physical}) {
    if (to_string(stage) != loaded.phase) continue;
    if (stage == Stage::physical ? Physical::holds(loaded.tree) : Plan::holds(loaded.tree))
      return stage;
    refuse(fmt::format("its root is not the plan of the phase {}", loaded.phase));
  }
  refuse("its \"phase\" is none of parsed, analyzed, optimized and physical");
}

// The names and types in a parsed plan are for analysis to check.
void validate(const Tree& plan, Stage stage) {
  std::vector<Contract> contracts{is_well_formed};
  if (stage != Stage::parsed)
    contracts.insert(contracts.end(), {stays_resolved, no_dangling_columns});
  for (const Contract& contract : contracts) {
    std::optional<std::string> problem;
    try {
      problem = contract(plan, plan);
    } catch (const Error& error) {
      problem = absl::StripSuffix(error.what(), ".");
    }
    if (problem) refuse(*problem);
  }
}

// A saved plan may meet other rows under a table's name, so it must not rest on the keys of these.
Tree lasting_plan(QueryPlans& query, Stage stage) {
  const Stage start = std::max(query.first_stage(), Stage::analyzed);
  if (stage <= start) return query.at(stage);
  Plan plan(query.at(start));
  if (start == Stage::analyzed) plan = cache::use_caches(query.job(), plan);
  Tree lasting = without_keys(plan);
  if (lasting == plan) return query.at(stage);
  if (start == Stage::analyzed) lasting = query.job().run_phase(phases::optimization, lasting);
  return stage == Stage::optimized ? lasting : query.job().run_phase(phases::planning, lasting);
}

}  // namespace

std::string save_plan(QueryPlans& query, Stage stage) {
  Context numbering;
  return to_json(with_fresh_ids(lasting_plan(query, stage), numbering), to_string(stage),
                 may_merge);
}

QueryPlans load_plan(Job job, std::string_view json) {
  const MemoryBudget::Use budget(job.session().memory);
  // A module's kinds are known once it is loaded.
  for (const auto phase : {phases::analysis, phases::optimization, phases::planning}) {
    job.session().registry.phase(phase);
  }
  const LoadedTree loaded = from_json(json, job.context());
  const Stage stage = stage_of(loaded);
  if (loaded.tree.size() > max_nodes) refuse(fmt::format("it has more than {} nodes", max_nodes));
  const Tree plan = with_fresh_ids(loaded.tree, job.context());
  validate(plan, stage);
  return {std::move(job), stage, plan};
}

}  // namespace graft
