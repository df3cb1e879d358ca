#pragma once

#include <optional>

#include "graft/analyzer/resolution/names.h"

namespace graft::analyzer {

// Whether this is a lambda or a call that is given one, whose children must wait for their scope.
bool involves_lambda(const Expr& expr);

// The parameter of the lambdas being resolved that a name starts with, from the innermost outwards.
std::optional<Names::Match> find_lambda_parameter(NameSpan name, Context& context);

// For what is taken out of the expression that it is written in, as an aggregate is.
void refuse_lambda_parameters(const Expr& expr, Context& context);

}  // namespace graft::analyzer
