#pragma once

// The parts of queries that sources run themselves (see Relation::take_over).

#include <memory>
#include <string>

#include "graft/algebra/plans/logical.h"
#include "graft/algebra/plans/physical.h"

namespace graft {

// Gives the rows of `plan`, which the relation of its first leaf has agreed to compute. The node
// holds the question and not the answer, so that it can be saved: the relation is asked again.
GRAFT_NODE(TakeOverExec, Physical, (Plan, plan), (std::string, description));
GRAFT_BEHAVIOUR(TakeOverExec);
GRAFT_SHOW(TakeOverExec);

// The Scan that a plan's first children lead to. Null if they end elsewhere, or go deeper than a
// source is ever asked about.
const ScanNode* first_scan(const Plan& plan);

// What the relation of the plan's first leaf answers: null if it declines or is not to be asked.
// Throws if the answer has other columns than the plan.
std::shared_ptr<const Relation> offer_to_source(const Plan& plan, Context& context);

}  // namespace graft
