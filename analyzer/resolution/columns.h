#pragma once

#include <string>
#include <vector>

#include "graft/analyzer/resolution/names.h"

namespace graft::analyzer {

// These work in the current scopes.

// What a star stands for.
std::vector<NamedColumn> expand_star(const Ref<StarKind>& star, Context& context);
// The name that Spark gives the result column for an unresolved expression.
std::string result_name(const Expr& expr);

// Whether ExpandArguments must see this function before its arguments are resolved.
bool has_unexpanded_arguments(const Expr& expr);

}  // namespace graft::analyzer
