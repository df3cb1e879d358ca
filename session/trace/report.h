#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graft/session/measured_plan.h"
#include "graft/session/trace/trace.h"
#include "graft/session/trace/why.h"
#include "graft/trees/error.h"

namespace graft {

// All that was seen of one query. Any part may be missing.
struct Report {
  const Trace* trace = nullptr;
  std::vector<Verdict> why{};
  std::optional<MeasuredPlan> measured{};
  std::optional<Error> error{};
};

// One object, as docs/debugging.md describes it. `plan` is JSON, such as save_plan() gives.
std::string to_json(const Report& report, const std::string& plan = {});

}  // namespace graft
