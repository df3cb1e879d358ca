#pragma once

#include <array>

#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/plan.h"
#include "graft/session/job.h"
#include "graft/session/result.h"

namespace graft {

// How far a query has come.
GRAFT_ENUM(Stage, parsed, analyzed, optimized, physical, code);

// One query on its way through the phases. Each runs when its plan is first asked for.
class QueryPlans {
 public:
  QueryPlans(Job job, const Plan& parsed) : QueryPlans(std::move(job), Stage::parsed, parsed) {}
  // A query that starts at a later stage has no plans for the earlier ones.
  QueryPlans(Job job, Stage first, const Tree& plan);

  // Code is generated from the physical plan, so that stands for it.
  const Tree& at(Stage stage);
  Plan parsed() { return Plan(at(Stage::parsed)); }
  Plan analyzed() { return Plan(at(Stage::analyzed)); }
  Plan optimized() { return Plan(at(Stage::optimized)); }
  Physical physical() { return Physical(at(Stage::physical)); }

  Schema schema();
  // Runs the physical plan, anew each time.
  Result collect();

  Stage first_stage() const { return first_; }
  const Job& job() const { return job_; }

 private:
  Job job_;
  Stage first_;
  std::array<Tree, 4> plans_;
};

}  // namespace graft
