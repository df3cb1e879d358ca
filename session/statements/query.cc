#include "graft/algebra/plans/analyze_statements.h"
#include "graft/algebra/plans/explain_analyze.h"
#include "graft/session/explain.h"
#include "graft/session/measured_plan.h"
#include "graft/session/statements/statements.h"

namespace graft::statements {

// RunQuery: takes a query through the phases, and collects its rows.
GRAFT_RULE_TO(RunQuery, Outcome, .mandatory = true) {
  GRAFT_CASE((plan), Query(plan)) { return QueryPlans(context.get<Job>(), plan).collect(); };
}

// RunExplain: shows a query's plans, or runs it and shows what each operator did.
GRAFT_RULE_TO(RunExplain, Outcome, .mandatory = true) {
  GRAFT_CASE((mode, plan), Explain(mode, plan)) {
    QueryPlans query(context.get<Job>(), plan);
    return Result::of_rows({{"plan", TypeId::string, false}}, {{explain(query, mode)}});
  };
  GRAFT_CASE((plan), ExplainCost(plan)) {
    QueryPlans query(context.get<Job>(), plan);
    return Result::of_rows({{"plan", TypeId::string, false}}, {{explain_cost(query)}});
  };
  GRAFT_CASE((plan), ExplainAnalyze(plan)) {
    QueryPlans query(context.get<Job>(), plan);
    return Result::of_rows({{"plan", TypeId::string, false}}, {{to_string(measure(query))}});
  };
}

}  // namespace graft::statements
