#pragma once

#include <utility>

#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/plan.h"
#include "graft/session/job.h"
#include "graft/session/result.h"

namespace graft {

// One query on its way through the phases. Each runs when its plan is first asked for.
class QueryPlans {
 public:
  QueryPlans(Job job, Plan parsed) : job_(std::move(job)), parsed_(std::move(parsed)) {}

  const Plan& parsed() const { return parsed_; }
  const Plan& analyzed();
  const Plan& optimized();
  const Physical& physical();

  Schema schema();
  // Runs the physical plan, anew each time.
  Result collect();

  const Job& job() const { return job_; }

 private:
  Job job_;
  Plan parsed_;
  Plan analyzed_;
  Plan optimized_;
  Physical physical_;
};

}  // namespace graft
