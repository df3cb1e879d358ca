#pragma once

#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/plan.h"

namespace graft {

// The output of a logical or a physical plan.
inline const Attributes& columns_of(const Tree& plan) {
  return Plan::holds(plan) ? output_of(Plan(plan)) : output_of(Physical(plan));
}

}  // namespace graft
