#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graft/session/query_plans.h"
#include "graft/trees/outline.h"

namespace graft {

// What EXPLAIN ANALYZE shows.
struct MeasuredPlan {
  struct Line : OutlineLine {
    std::optional<double> estimated_rows{};
    std::optional<uint64_t> rows{};  // absent if the operator never ran
    absl::Duration time{};           // its own, on all threads together
  };

  Physical plan;
  std::vector<Line> lines;  // one for each operator, as in the plan's outline
  absl::Duration elapsed;   // from the plan to its last row, by the clock
  double estimated_cost = 0;
};

// Plans the query, runs it, and throws its rows away.
MeasuredPlan measure(QueryPlans& query);

std::string to_string(const MeasuredPlan& measured);

// What EXPLAIN COST shows: the plan with its estimates. It does not run the query.
std::string explain_cost(QueryPlans& query);

}  // namespace graft
