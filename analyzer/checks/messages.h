#pragma once

// The parts that error messages share.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graft/algebra/expressions/expr.h"
#include "graft/trees/error.h"
#include "graft/trees/wording.h"

namespace graft::analyzer {

// In backquotes: `(a + 1)`, `t.a`.
std::string quoted(const Expr& expr);
std::string quoted(std::span<const std::string> name);
// "INT, STRING and DATE", each type once.
std::string listed_types(const Exprs& exprs);

// For what Spark has and Graft lacks.
Error unsupported(std::string_view feature, Origin origin = {});

}  // namespace graft::analyzer
