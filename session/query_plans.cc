#include "graft/session/query_plans.h"

#include "graft/algebra/interfaces/settings.h"

namespace graft {

const Plan& QueryPlans::analyzed() {
  if (!analyzed_) analyzed_ = Plan(job_.run_phase(phases::analysis, parsed_));
  return analyzed_;
}

const Plan& QueryPlans::optimized() {
  if (!optimized_) optimized_ = Plan(job_.run_phase(phases::optimization, analyzed()));
  return optimized_;
}

const Physical& QueryPlans::physical() {
  if (!physical_) physical_ = Physical(job_.run_phase(phases::planning, optimized()));
  return physical_;
}

Schema QueryPlans::schema() { return to_schema(output_of(analyzed())); }

Result QueryPlans::collect() {
  QueryRun run(physical(), job_.context(), job_.resources());
  return {schema(), run.collect(), job_.settings().time_zone()};
}

}  // namespace graft
