#pragma once

// One plan that does the work of several, which may differ in their columns and their filters.
// After Bruno et al., "Computation Reuse via Fusion in Amazon Athena" (2022).

#include <optional>
#include <vector>

#include "graft/algebra/algebra.h"

namespace graft::optimizer {

// Each row of `plan` is a row of one of the originals, and nothing that can fail is evaluated for
// a row of another original than its own.
struct Fusion {
  // How to get one of the originals back.
  struct Member {
    Substitution columns;  // Attributes of the plan, for the original's. The rest are the same.
    Exprs conditions;      // harmless
  };

  Plan plan;
  std::vector<Member> members;
};

enum class Filters : uint8_t { same, any };

// The plans are deterministic and have no subqueries. It recurses, so they should be shallow.
std::optional<Fusion> fuse(const Plans& plans, Filters filters, Context& context);

}  // namespace graft::optimizer
