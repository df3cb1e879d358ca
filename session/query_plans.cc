#include "graft/session/query_plans.h"

#include <utility>

#include "graft/algebra/interfaces/settings.h"
#include "graft/session/cache/caching.h"
#include "graft/session/statement_catalog.h"

namespace graft {

QueryPlans::QueryPlans(Job job, Stage first, const Tree& plan)
    : job_(std::move(job)), first_(first) {
  plans_.at(static_cast<size_t>(first)) = plan;
}

const Tree& QueryPlans::at(Stage stage) {
  if (stage < first_) {
    throw Error("INVALID_PLAN", fmt::format("The query starts from its {} plan, and has no {} one.",
                                            to_string(first_), to_string(stage)));
  }
  constexpr std::array next_phase = {phases::analysis, phases::optimization, phases::planning};
  const auto index = static_cast<size_t>(std::min(stage, Stage::physical));
  for (auto i = static_cast<size_t>(first_); i < index; ++i) {
    if (plans_[i + 1]) continue;
    const bool is_analyzed = next_phase[i] == phases::optimization;
    plans_[i + 1] = job_.run_phase(
        next_phase[i], is_analyzed ? Tree(cache::use_caches(job_, Plan(plans_[i]))) : plans_[i]);
  }
  return plans_[index];
}

Schema QueryPlans::schema() {
  if (first_ == Stage::physical) return to_schema(output_of(physical()));
  return to_schema(output_of(Plan(at(std::max(first_, Stage::analyzed)))));
}

Result QueryPlans::collect() {
  const Physical plan = physical();
  QueryRun run(plan, job_.context(), job_.resources());
  Result result{schema(), run.collect(), job_.settings().time_zone()};
  job_.catalog().require_unchanged();
  return result;
}

}  // namespace graft
