#pragma once

#include "graft/algebra/interfaces/code.h"
#include "graft/rules/rule.h"

namespace graft::codegen {

Rule LowerLiterals();
Rule LowerNullTests();
Rule LowerConnectives();
Rule LowerIn();
Rule LowerChoices();
Rule LowerFunctions();

// The code for an operand that SQL does not evaluate where `skipped` holds, and whose value does
// not matter there. It branches only if the operand can fail, or costs more than a missed
// prediction.
Code lower_unless(const Flag& skipped, const Expr& operand, Context& context);

}  // namespace graft::codegen
